#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>
#include <csignal>

#include "fibra/testing/program.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra::testing;

/// Runs the real program in a scratch folder, with an empty environment: no GPU, no search paths.
class CliTest : public QObject {
  Q_OBJECT

  void start(QProcess& process, const QString& line) const {
    QProcessEnvironment environment;
#ifdef _WIN32
    // There is no run path there, and an empty variable is an absent one.
    environment.insert("PATH", qEnvironmentVariable("PATH"));
    environment.insert("CUDA_VISIBLE_DEVICES", "-1");
#else
    environment.insert("CUDA_VISIBLE_DEVICES", "");
#endif
    environment.insert("LC_ALL", "de_DE.UTF-8");
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(QString::fromStdString(scratch_.path().string()));
    process.start(FIBRA_CLI, QProcess::splitCommand(line));
  }

  Ending run(const QString& line) const {
    QProcess process;
    start(process, line);
    return finish(process);
  }

  Scratch scratch_;

 private slots:
  void initTestCase() { scratch_.write("a.tns", "1 1 1 1\n1 1 1 3\n2 2 2 3\n"); }

  void infoPrintsOneObjectAndWarnsOnStderr() {
    const Ending outcome = run("info a.tns --json");
    QCOMPARE(outcome.status, 0);
    QCOMPARE(outcome.json()["shape"].toArray(), (QJsonArray{2, 2, 2}));
    QCOMPARE(outcome.json()["entries"].toInt(), 2);
    QCOMPARE(outcome.json()["sum"].toDouble(), 7.0);
    QCOMPARE(outcome.json()["norm"].toDouble(), 5.0);
    QCOMPARE(outcome.json()["warnings"].toArray().size(), 1);
    VERIFY_CONTAINS(outcome.errors, "Warning: 1 duplicate");
    VERIFY_CONTAINS(run("info a.tns").output, "2 × 2 × 2");
  }

  void unknownCellsAreAlikeFromAFileAndFromAProject() {
    scratch_.write("gap.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n2\n4\nnan\n");
    QCOMPARE(run("convert gap.mtx gap.fibra").status, 0);
    for (const QString input : {"gap.mtx", "gap.fibra"}) {
      const QJsonObject square = run("multiply " + input + ' ' + input + " --json").json();
      QCOMPARE(square["absent"].toString(), "unknown");
      QCOMPARE(square["sum"].toDouble(), 9.0);
      QCOMPARE(
          run("multiply " + input + ' ' + input + " --absent zero --json").json()["sum"].toDouble(),
          23.0);
      QCOMPARE(run("eval e=(X[i,j]-1)^2 --json X=" + input).json()["sum"].toDouble(), 10.0);
      QCOMPARE(run("eval e=(X[i,j]-1)^2 --absent zero --json X=" + input).json()["sum"].toDouble(),
               11.0);
      const QJsonObject tucker = run("tucker " + input + " --ranks 1,1 --json").json();
      QCOMPARE(tucker["absent"].toString(), "unknown");
      VERIFY_NEAR(tucker["fit"].toDouble(), 1, 1e-5);
    }
    QCOMPARE(
        run("multiply gap.mtx random:2x2 --non-finite keep --json").json()["non_finite"].toInt(),
        2);
  }

  void aVastModeKeepsOnlyItsOccupiedSlices() {
    scratch_.write("vast.tns", "7 1 1\n7 2 2\n4000000000 1 3\n4000000000 2 6\n");
    const Ending outcome = run("cp vast.tns --rank 1 -o vast.fibra");
    VERIFY_CONTAINS(outcome.errors, "rows only for the others");
    const QJsonObject predicted = run("predict vast.fibra --cell 4000000000,2 --json").json();
    VERIFY_NEAR(predicted["predictions"][0]["value"].toDouble(), 6, 1e-9);
    VERIFY_NEAR(run("predict vast.fibra --at vast.tns --json").json()["sum"].toDouble(), 12, 1e-9);

    scratch_.write("holes.tns", "2 1 1\n3 1 2\n");
    scratch_.write("second.tns", "2 1 1\n");
    QCOMPARE(run("prepare drop-empty holes.tns -o dropped.tns").status, 0);
    QCOMPARE(run("cp dropped.tns --rank 1 -o dropped.fibra").status, 0);
    VERIFY_CONTAINS(run("predict dropped.fibra --at second.tns").errors, "labels or its positions");
  }

  void evalReportsItsResultAndItsPlan() {
    const QString text = "eval \"t = X[i,j,k] * U[k,r]^0 * λ[i,j,k]\" X=a.tns λ=a.tns U=random:2x3";
    for (const char* flag : {"", " --no-optimize"}) {
      const QJsonObject json = run(text + flag + " --json").json();
      QCOMPARE(json["shape"].toArray({1}), QJsonArray());
      QCOMPARE(json["sum"].toDouble(), 75.0);
      QCOMPARE(json["device"].toString(), "cpu");
      QCOMPARE(json["plan"]["steps"].toArray().last()["real"]["entries"].toInt(), 1);
    }
    VERIFY_CONTAINS(run(text + " --explain").output, "Step 1");
    const QJsonObject planned = run(text + " --plan-only --json").json();
    QVERIFY(!planned.contains("sum") && planned["plan"]["steps"].toArray().last()["real"].isNull());

    const Ending slip = run("eval \"t = X[i,j]\" X=a.tns");
    QCOMPARE(slip.status, 1);
    VERIFY_CONTAINS(slip.errors, "Line 1, column 5: X has 3 modes");
    QCOMPARE(run("eval t=X[i,j,k] a.tns").status, 2);
    VERIFY_CONTAINS(run("eval X=a.tns t=X[i,j,k]").errors, "The expression comes first");
    VERIFY_CONTAINS(run("eval t=X[i,j,k] X=a.tns --thread 2").errors, "\"--thread\" is not");
    QCOMPARE(run("eval t=X[i,j,k] X=a.tns X=a.tns").status, 2);
    VERIFY_CONTAINS(run("eval P[i,j]=U[i]*U[j] U=random:1000000x1").errors,
                    "P[i,j] = U[i] · U[j] (Element-wise) does not fit in memory");
  }

  void evalTakesAModelAndAddsToAProject() {
    const double fit = run("cp a.tns --rank 1 -o m.ktensor --json").json()["fit"].toDouble();
    const QString line = "eval e=(X[i,j,k]-M[i,j,k])^2 X=a.tns M=m.ktensor -o e.fibra --json";
    VERIFY_NEAR(1 - std::sqrt(run(line).json()["sum"].toDouble()) / 5, fit, 1e-9);
    QCOMPARE(run(line).status, 0);
    VERIFY_CONTAINS(run("info e.fibra:none").errors, "\"a\", \"m\", \"e\", \"e (2)\".");
    QCOMPARE(run("info e.fibra:e --json").json().value("shape").toArray({1}), QJsonArray());
    VERIFY_NEAR(run("eval r=sqrt(e) e=e.fibra:e --json").json()["value"].toDouble(), 5 * (1 - fit),
                1e-9);
  }

  void importCountsItsRowsAndRunsAgainFromTheProject() {
    scratch_.write("may.csv", "t,from,to\n03/05/2020,a,b\n04/05/2020,a,c\n,b,c\n");
    const QString line = "import --mode t:day --mode from --mode to may.csv --share from,to --json";
    const Ending unsure = run(line);
    QCOMPARE(unsure.status, 1);
    VERIFY_CONTAINS(unsure.errors, "--date-order dmy or --date-order mdy");

    const QJsonObject first = run(line + " --date-order dmy -o log.fibra").json();
    QCOMPARE(first["shape"].toArray(), (QJsonArray{2, 3, 3}));
    QCOMPARE(first["rows"].toInt(), 3);
    QCOMPARE(first["rows_used"].toInt(), 2);
    QCOMPARE(first["dropped"][0]["reason"].toString(), "t is missing");
    QCOMPARE(first["timezone"].toString(), "UTC");

    scratch_.write("june.csv", "t,from,to\n01/06/2020,x,y\n05/06/2020,x,y\n");
    QCOMPARE(run("import june.csv --recipe log.fibra --json").json()["shape"].toArray(),
             (QJsonArray{5, 2, 2}));
  }

  void importSaysWhatAnAbsentCellIsOrNamesTheFlag() {
    scratch_.write("levels.csv", "who,day,x\na,1,0.5\nb,2,1.5\nb,1,low\n");
    QString line = "import levels.csv --mode who --mode day --value x";
    VERIFY_CONTAINS(run(line).errors, "line 4: x is not a number");
    VERIFY_CONTAINS(run(line).errors, "(--bad-rows drop)");
    line += " --bad-rows drop";
    VERIFY_CONTAINS(run(line).errors, "(--absent zero or --absent unknown)");
    QCOMPARE(run(line + " --absent unknown --json").json()["absent"].toString(), "unknown");
    VERIFY_CONTAINS(
        QString::fromStdString(run(line + " --absent zero").output).simplified().toStdString(),
        "Absent cells are zero");
  }

  void importExplainsWrongUsage() {
    const auto path = scratch_.write("visits.csv", "who,shop,amount\na,x,1\nb,y,2\n");
    for (const auto& [flags, message] :
         {std::pair("", "visits.csv --mode who --mode shop --value amount"),
          {"--mode who --aggregate sum", "needs a --value column"},
          {"--mode who --share who,shop", "names \"shop\", which is no mode"},
          {"--mode who --timezone Mars", "no time zone \"Mars\""},
          {"--mode who -o ./visits.csv", "would overwrite visits.csv"}}) {
      const Ending outcome = run(QString("import visits.csv ") + flags);
      VERIFY_CONTAINS(outcome.errors, message);
      QCOMPARE(outcome.status, 2);
    }
    VERIFY_CONTAINS(contentsOf(path), "who,shop,amount");
  }

  void prepareAddsItsResultBeneathTheData() {
    QCOMPARE(run("prepare sum a.tns --mode 3 -o prepared.fibra").status, 0);
    const QJsonObject summed = run("info \"prepared.fibra:a, summed over mode 3\" --json").json();
    QCOMPARE(summed["shape"].toArray(), (QJsonArray{2, 2}));
    QCOMPARE(summed["sum"].toDouble(), 7.0);
    QCOMPARE(run("prepare drop-empty a.tns -o prepared.fibra").status, 0);
    QCOMPARE(run("info \"prepared.fibra:a, without empty slices\"").status, 0);
    QCOMPARE(run("prepare a.tns").status, 2);
  }

  void aModelIsOpenedBesideItsData() {
    const double fit = run("cp a.tns --rank 1 -o one.lambda.mat --json").json()["fit"].toDouble();
    QVERIFY(fit > 0.1);
    VERIFY_NEAR(run("info one.lambda.mat --data a.tns --json").json()["fit"].toDouble(), fit, 1e-7);
  }

  void everyDecompositionHasTheKeysThatScriptsRelyOn() {
    const QJsonObject poisson =
        run("cp a.tns --rank 2 --method poisson --starts 3 --json -o p.ktensor").json();
    VERIFY_NEAR(poisson["log_likelihood"].toDouble(), 4 * std::log(4) + 3 * std::log(3) - 7, 1e-3);
    VERIFY_NEAR(poisson["weights"][0].toDouble(), 4, 1e-3);

    const QJsonObject tucker = run("tucker a.tns --ranks 2,2,2 --json -o t.fibra").json();
    VERIFY_NEAR(tucker["fit"].toDouble(), 1, 1e-6);
    QCOMPARE(tucker["stop"].toString(), "converged");
    QCOMPARE(run("info \"t.fibra:Tucker, 2 × 2 × 2\" --json").json()["kind"].toString(), "tucker");
    VERIFY_NEAR(
        run("predict t.fibra --cell 2,2,2 --json").json()["predictions"][0]["value"].toDouble(), 3,
        1e-6);
    VERIFY_NEAR(run("predict t.fibra --at a.tns --json").json()["sum"].toDouble(), 7, 1e-6);

    const QJsonObject sweep =
        run("sweep a.tns --ranks 1-3 --method nonneg --json -o s.ktensor").json();
    QCOMPARE(sweep["suggested_rank"].toInt(), 2);
    QCOMPARE(sweep["ranks"][1]["rank"].toInt(), 2);
    VERIFY_NEAR(sweep["ranks"][1]["core_consistency"].toDouble(), 100, 1e-3);
    VERIFY_NEAR(sweep["ranks"][1]["stability"].toDouble(), 1, 1e-3);
    VERIFY_NEAR(run("match p.ktensor s.ktensor --json").json()["score"].toDouble(), 1, 1e-3);

    QCOMPARE(run("tucker a.tns --ranks 3,2,2").status, 1);
    for (const char* line : {"tucker a.tns --ranks x", "sweep a.tns --ranks 3-1", "predict t.fibra",
                             "tucker a.tns --ranks 1,1,1 -o t.ktensor"})
      QCOMPARE(run(line).status, 2);
  }

  void convertGoesThroughEveryFormatAndBack() {
    for (const char* step : {"a.tns b.sptensor.gz", "b.sptensor.gz c.fibra", "c.fibra:b d.tns"}) {
      QCOMPARE(run(QString("convert --json ") + step).json()["norm"].toDouble(), 5.0);
    }
    QCOMPARE(contentsOf(scratch_.path("d.tns")), "1 1 1 4\n2 2 2 3\n");
  }

  void productsHaveTheKeysThatScriptsRelyOn() {
    scratch_.write("s.tns", "1 2 2\n3 1 1\n");
    scratch_.write("x.tns", "1 1 3\n2 1 4\n");
    const QJsonObject result = run("multiply s.tns x.tns --json --profile p.csv --compare").json();
    QCOMPARE(result["shape"].toArray(), (QJsonArray{3, 1}));
    QCOMPARE(result["entries"].toInt(), 3);
    QCOMPARE(result["sum"].toDouble(), 11.0);
    QCOMPARE(result["kernel"].toString() + result["device"].toString(), "SpMMcpu");
    QCOMPARE(result["seconds"].toObject().size(), 4);
    QCOMPARE(result["comparison"][5]["agrees"], QJsonValue(true));
    VERIFY_CONTAINS(contentsOf(scratch_.path("p.csv")), "\n\"SpMM\",kernel,cpu,1,");

    QCOMPARE(run("multiply s.tns x.tns -o y.npy").status, 0);
    QCOMPARE(run("sddmm s.tns y.npy x.tns -o z.mtx --json").json()["sum"].toDouble(), 73.0);
    VERIFY_CONTAINS(contentsOf(scratch_.path("z.mtx")), "3 2 2\n1 2 64\n3 1 9\n");
  }

  void cpHasTheKeysThatScriptsRelyOn() {
    const QJsonObject result =
        run("cp a.tns --rank 1 --starts 10 --json -o m.ktensor --trace t.json --threads 1").json();
    VERIFY_NEAR(result["fit"].toDouble(), 0.4, 1e-6);
    VERIFY_NEAR(result["weights"][0].toDouble(), 4, 1e-6);
    QCOMPARE_GT(result["iterations"].toInt(), 1);
    QCOMPARE(result["stop"].toString(), "converged");
    QCOMPARE(result["streamed"], QJsonValue(false));
    QCOMPARE(result["device"].toString(), "cpu");
    QVERIFY(result["device_name"].toString().contains("1 thread,"));
    QCOMPARE(result["seconds"].toObject().keys(),
             (QStringList{"compute", "prepare", "read", "total"}));
    VERIFY_NEAR(run("info m.ktensor --json").json()["norm"].toDouble(), 4, 1e-6);

    const auto trace =
        QJsonDocument::fromJson(QByteArray::fromStdString(contentsOf(scratch_.path("t.json"))));
    QCOMPARE_GT(trace["traceEvents"].toArray().size(), 30);

    const QJsonObject again =
        run("cp a.tns --rank 1 --init m.ktensor --iters 7 --tol 0 --json").json();
    QCOMPARE(again["iterations"].toInt(), 7);
    QCOMPARE(again["stop"].toString(), "iteration-limit");
  }

  void runsThatFinishTogetherAllReachTheProject() {
    std::array<QProcess, 6> processes;
    for (QProcess& process : processes) start(process, "cp a.tns --rank 1 -o shared.fibra");
    for (QProcess& process : processes) QCOMPARE(finish(process).status, 0);
    QCOMPARE(run("info \"shared.fibra:CP, rank 1 (6)\"").status, 0);
    QCOMPARE(run("info shared.fibra").status, 0);
  }

  void ctrlCKeepsTheModel() {
#ifdef _WIN32
    QSKIP("Ctrl+C cannot be sent to one process here");
#else
    QProcess process;
    start(process,
          "cp random:200x200 --rank 8 --tol 0 --iters 1000000000 --json -o stopped.ktensor");
    process.setReadChannel(QProcess::StandardError);
    QVERIFY(process.waitForReadyRead(kPatienceMilliseconds));
    QCOMPARE_GT(process.processId(), 0);  // With 0, the signal would go to the whole group.
    kill(static_cast<pid_t>(process.processId()), SIGINT);
    const Ending outcome = finish(process);
    QCOMPARE(outcome.status, 0);
    QCOMPARE(outcome.json()["stop"].toString(), "stopped");
    QCOMPARE(run("info stopped.ktensor --json").json()["weights"], outcome.json()["weights"]);
#endif
  }

  void doctorSaysWhyItComputesOnTheCpu() {
    const Ending outcome = run("doctor --json");
    QCOMPARE(outcome.status, 0);
    QCOMPARE(outcome.json()["device"].toString(), "cpu");
    QVERIFY(!outcome.json()["gpu_problem"].toString().isEmpty());
  }

  void failuresHaveTheirStatusAndCause_data() {
    QTest::addColumn<int>("status");
    QTest::addColumn<QString>("cause");
    QTest::newRow("") << 2 << "Name a command";
    QTest::newRow("cp a.tns") << 2 << "--rank";
    QTest::newRow("cp a.tns --rank 0") << 2 << "from 1 to";
    QTest::newRow("cp a.tns --rank 1 --bogus") << 2 << "--bogus";
    QTest::newRow("cp a.tns --rnak 1") << 2 << "--rnak";
    QTest::newRow("info a.tns --trace ./a.tns") << 2 << "would overwrite";
    QTest::newRow("multiply a.tns") << 2 << "B is required";
    QTest::newRow("multiply random:2x2 a.tns --profile a.tns") << 2 << "would overwrite";
    QTest::newRow("multiply random:2x3 random:2x3") << 1 << "The shapes do not match";
    QTest::newRow("multiply random:2x2 random:2x2 --device gpu") << 1 << "Cannot compute on a GPU";
    QTest::newRow("convert a.tns a.xyz") << 2 << "data is written as";
    QTest::newRow("info absent.tns") << 1 << "absent.tns: cannot be opened";
    QTest::newRow("info complex.mtx") << 1 << "--complex real or --complex magnitude";
    QTest::newRow("cp a.tns --rank 1 --device gpu") << 1 << "Cannot compute on a GPU";
    QTest::newRow("cp a.tns --rank 100 --memory-limit 1K") << 1 << "The factors alone need";
    QTest::newRow("cp a.tns --rank 1 --init a.tns") << 1 << "a model is needed";
    QTest::newRow("cp a.tns --rank 1 -o notes.fibra") << 1 << "not a Fibra project";
    QTest::newRow("cp a.tns --rank 1 -o absent/m.ktensor") << 1 << "there is no folder";
  }

  void failuresHaveTheirStatusAndCause() {
    QFETCH(int, status);
    QFETCH(QString, cause);
    scratch_.write("complex.mtx",
                   "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 3 4\n");
    scratch_.write("notes.fibra", "my notes");
    const Ending outcome = run(QTest::currentDataTag());
    QCOMPARE(outcome.status, status);
    QVERIFY(outcome.output.empty());
    VERIFY_CONTAINS(outcome.errors, cause.toStdString());
    QCOMPARE(contentsOf(scratch_.path("notes.fibra")), "my notes");
  }
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"
