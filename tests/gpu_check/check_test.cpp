#include <QRegularExpression>
#include <QTest>
#include <sstream>

#include "fibra/gpu_check/whole_run.hpp"
#include "support.hpp"

using namespace fibra::testing;
using fibra::Precision;
using fibra::gpu::CliRun;
using fibra::gpu::judge;
using fibra::gpu::Times;

/// The parts of fibra-gpu-check, one by one.
class GpuCheckTest : public QObject {
  Q_OBJECT

  Scratch scratch_;
  const QString small_ = text(scratch_.write("small.tns", "1 1 1 2\n2 1 2 3\n1 2 2 5\n2 2 1 7\n"));
  const QString matrix_ = text(scratch_.write("wide.tns", "1 1 2\n1 5 3\n2 2 5\n3 5 7\n"));
  Json rows_;

  /// Leaves what the part recorded in `rows_`.
  Ending check(const QStringList& arguments, const QStringList& environment = {}) {
    const QStringList common{"--quick", "--cli", text(kCli), "--json", text(scratch_.path("rows"))};
    Ending outcome = run(kCheck, common + arguments, environment);
    rows_ = Json::array();
    std::istringstream lines(contentsOf(scratch_.path("rows")));
    for (std::string line; std::getline(lines, line);) rows_.push_back(Json::parse(line));
    return outcome;
  }

  /// One whole run of a fibra-cli that answers as `onGpu` says, and elsewhere with a fit of 0.5.
  Ending checkMock(const std::string& onGpu, const QStringList& more = {}) {
    const std::string cases = R"(case "$*" in
      doctor*) echo '{"gpu": "mock"}' ;;
      *'--device gpu'*) )" + onGpu +
                              R"( ;;
      *) echo 'Warning: {'; echo '{"fit": 0.5, "device": "cpu", "device_reason": "it is small",' \
                                  '"device_estimate": {"cpu": 0.25}}' ;;
    esac)";
    return check(QStringList{"runs/cp", "--filter", "CP-ALS rank 5 FP64", "--cli",
                             text(writeScript(scratch_, "mock-cli", cases))} +
                 more);
  }

 private slots:
  void cpIsTimedBesideItsRivalsAndThenAtOtherRanksAndPrecisions() {
    const Ending outcome = check({"benchmarks/cp", "--ranks", "32,5", small_});
    QVERIFY2(outcome.status == 0, outcome.output.c_str());
    for (const char* kernel : {"Fibra", "published BLCO", "plain atomic"})
      QCOMPARE(count(rows_, {{"kernel", kernel}, {"rank", 32}, {"precision", "FP64"}}), 5);
    QCOMPARE(count(rows_, {{"kernel", "Fibra"}, {"rank", 5}, {"precision", "FP32"}}), 5);
    QCOMPARE(count(rows_, {{"kernel", "Fibra"}, {"input", "small.tns"}, {"entries", 4}}), 4);
    // The emulator's times say nothing about a GPU.
    QCOMPARE(count(rows_, {{"iteration_ms", nullptr}, {"cpu_iteration_ms", nullptr}}),
             count(rows_, {{"table", "cp"}}));
    QCOMPARE(QString::fromStdString(outcome.output).count(QRegularExpression(" Fibra( +-){7}\n")),
             20);
  }

  void eachOtherMethodIsTimedInBothPrecisions() {
    const Ending outcome = check({"benchmarks/methods", small_});
    QVERIFY2(outcome.status == 0, outcome.output.c_str());
    for (const char* method : {"non-negative", "Poisson", "row solves", "Tucker"}) {
      for (const char* precision : {"FP64", "FP32"})
        QCOMPARE(count(rows_, {{"method", method}, {"precision", precision}}), 3);
    }
  }

  void productsAreTimedAloneAndTheAimsStayOpenWithoutTheLibraries() {
    const Ending outcome = check({"benchmarks/products", "--libraries", text(scratch_.path()),
                                  "--filter", ".tns", small_, matrix_});
    QVERIFY2(outcome.status == 0, outcome.output.c_str());
    VERIFY_CONTAINS(outcome.output, "libcusparse.so.12");
    VERIFY_CONTAINS(outcome.output, "cuBLAS was not loaded");
    QCOMPARE(count(rows_, {{"kernel", "SDDMM"}, {"target", 1.2}, {"state", "open"}}), 1);
    QCOMPARE(count(rows_, {{"input", "small.tns"}, {"product", "tensor x matrix"}}), 2);
    QCOMPARE(count(rows_, {{"input", "wide.tns"}}), 14);
    QCOMPARE(count(rows_, {{"table", "products"}}), 16);
  }

  void everyAlgorithmOfMockLibrariesGivesRightAnswers() {
    const Ending outcome = check(
        {"benchmarks/products", "--libraries", text(kBuild / "tests/emulator/mock"), matrix_});
    QVERIFY2(outcome.status == 0, outcome.output.c_str());
    const QString out = QString::fromStdString(outcome.output);
    QVERIFY2(!out.contains("left out") && !out.contains("not loaded"), qPrintable(out));
    // Four matrices with seven products, twelve dense products and a tensor, in two precisions.
    QCOMPARE(out.count(QRegularExpression("FP(64|32)( +-){8}\n")), 2 * (4 * 7 + 12 + 1));
    QCOMPARE(count(rows_, {{"product", "masked SpGEMM"}}), 6);
    QCOMPARE(count(rows_, {{"table", "aims"}, {"state", nullptr}}), 5);
  }

  void wrongAnswersFailAndAreNotTimed_data() {
    QTest::addColumn<QString>("part");
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("cause");
    QTest::newRow("CP") << "cp" << "short4 rank 32 FP64" << "Fibra: the Gram matrix of mode 1 is";
    QTest::newRow("products") << "products" << "power-law SpGEMM" << "SpGEMM in FP64: the result";
    QTest::newRow("methods") << "methods" << "short4 Poisson rank 16 FP64" << "the factor of mode";
  }
  void wrongAnswersFailAndAreNotTimed() {
    QFETCH(QString, part);
    QFETCH(QString, name);
    QFETCH(QString, cause);
    const Ending outcome =
        check({"benchmarks/" + part, "--filter", name}, {"FIBRA_EMULATOR_FAULT=wrong-sums"});
    QCOMPARE(outcome.status, 1);
    VERIFY_CONTAINS(outcome.output, ("FAILED " + name + ": " + cause).toStdString());
    QCOMPARE(count(rows_, {{"table", "failures"}, {"case", name.toStdString()}}), 1);
    QCOMPARE(count(rows_, {{"table", part.toStdString()}}), 0);
  }

  void noGpuIsASkipButOneThatCannotBeUsedIsAFailure() {
    QCOMPARE(check({"self-test"}, {"FIBRA_EMULATOR_FAULT=no-driver"}).status, 77);
    QCOMPARE(count(rows_, {{"table", "skips"}, {"reason", "no CUDA driver found"}}), 1);
    QCOMPARE(check({"self-test"}, {"FIBRA_EMULATOR_FAULT=old-driver"}).status, 1);
    const QStringList oneRun{"runs/cp", "--filter", "CP-ALS rank 5 FP64"};
    QCOMPARE(check(oneRun, {"FIBRA_EMULATOR_FAULT=no-device"}).status, 0);
    QCOMPARE(count(rows_, {{"table", "skips"}, {"reason", "no CUDA device found"}}), 1);
    QCOMPARE(count(rows_, {{"table", "runs"}, {"gpu", nullptr}, {"agrees", nullptr}}), 1);
    const Ending outcome = check(oneRun, {"FIBRA_EMULATOR_FAULT=wrong-sums"});
    QCOMPARE(outcome.status, 1);
    VERIFY_CONTAINS(outcome.output, "failed its self-test");
  }

  void wrongUsageIsNamed() {
    for (const auto& [arguments, message] :
         {std::pair{"runs", "There is no part runs"},
          {"runs/cp --ranks 5,", "--ranks takes whole numbers from 1"},
          {"runs/cp --precision half", "--precision takes f64 or f32"},
          {"runs/cp --filter", "--filter needs a value"}}) {
      const Ending outcome = run(kCheck, QString(arguments).split(' '), {});
      QCOMPARE(outcome.status, 2);
      VERIFY_CONTAINS(outcome.errors, message);
    }
  }

  void aWholeRunKeepsWhatAutoChoseAndWhy() {
    QCOMPARE(checkMock(R"(echo '{"fit": 0.5, "device": "gpu"}')").status, 0);
    const Json row = matching(rows_, {{"table", "runs"}, {"agrees", true}}).at(0);
    QVERIFY(row["auto"]["device"] == "cpu");
    QVERIFY(row["auto"]["device_reason"] == "it is small");
    QVERIFY(row["auto"]["device_estimate"] == Json({{"cpu", 0.25}}));
    QVERIFY(row["gpu"]["device_reason"].is_null());
  }

  void aWholeRunFailsIfTheGpuDiffersOrFails_data() {
    QTest::addColumn<QString>("onGpu");
    QTest::addColumn<QString>("message");
    QTest::newRow("another fit") << R"(echo '{"fit": 0.5001}')" << "0.5 on the CPU, 0.5001 on the";
    QTest::newRow("no number") << R"(echo '{"fit": null}')" << "null on the GPU";
    QTest::newRow("an error") << "echo 'No room.' >&2; exit 1" << "1e3: No room.";
    QTest::newRow("a crash") << R"(echo '{"fit": 0.5}'; kill -KILL $$)" << "fibra-cli crashed";
  }
  void aWholeRunFailsIfTheGpuDiffersOrFails() {
    QFETCH(QString, onGpu);
    QFETCH(QString, message);
    const Ending outcome = checkMock(onGpu.toStdString());
    QCOMPARE(outcome.status, 1);
    VERIFY_CONTAINS(outcome.output, message.toStdString());
    QVERIFY(matching(rows_, {{"table", "runs"}}).at(0)["cpu"]["fit"] == 0.5);
  }

  void aWholeRunIsEndedWhenTheTimeIsUp() {
    const Ending outcome = checkMock("exec /bin/sleep 600", {"--seconds", "12"});
    QCOMPARE(outcome.status, 77);
    VERIFY_CONTAINS(outcome.output, "Skipped CP-ALS rank 5 FP64 1e3: the time ran out");
  }

  void autoIsFlaggedBeyondAFifthOverTheBetterDevice() {
    const auto rowOf = [](double cpu, double gpu, double automatic, Times times = Times::Shown) {
      const Json result{{"fit", 0.5}, {"iteration_seconds", {9, 2, 1}}};
      return judge({"fit", Precision::Float64, CliRun{cpu, result}, CliRun{gpu, result},
                    CliRun{automatic, result}},
                   times);
    };
    QVERIFY(rowOf(1, 5, 1.19)["auto_slow"] == false);
    QVERIFY(rowOf(1, 5, 1.21)["auto_slow"] == true);
    const Json row = rowOf(5, 2, 5);
    QVERIFY(row["auto_slow"] == true && row["auto_ratio"] == 2.5);
    QVERIFY(row["gpu"]["seconds"] == 2 && row["gpu"]["iteration_seconds"] == 2);
    const Json emulated = rowOf(5, 2, 5, Times::Hidden);
    QVERIFY(emulated["auto_slow"].is_null() && emulated["gpu"]["seconds"].is_null());
  }
};

QTEST_GUILESS_MAIN(GpuCheckTest)
#include "check_test.moc"
