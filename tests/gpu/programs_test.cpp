#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

#include "fibra/testing/program.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra::testing;
namespace fs = std::filesystem;

namespace {

const fs::path kBuild = FIBRA_BUILD;
const fs::path kCli = kBuild / "bin/fibra-cli-emulated";

QString text(const fs::path& path) { return QString::fromStdString(path.string()); }

/// `environment` is all that the program sees of one.
Ending run(const fs::path& program, const QStringList& arguments,
           const QStringList& environment = {"LC_ALL=C"}) {
  QProcess process;
  process.setEnvironment(environment);
  process.start(text(program), arguments);
  return finish(process, -1);
}

/// Counts in two thirds of 12 × 15 × 10 cells.
std::string countsText() {
  std::string lines;
  for (int cell = 0; cell < 1800; ++cell) {
    const std::array at{cell / 150 + 1, cell / 10 % 15 + 1, cell % 10 + 1};
    if (cell * cell % 97 % 3 == 0) continue;
    for (const int index : at) lines += std::to_string(index) + " ";
    lines += std::to_string(1 + at[0] * at[1] % 7 + at[1] * at[2] % 5) + "\n";
  }
  return lines;
}

}  // namespace

class GpuProgramsTest : public QObject {
  Q_OBJECT

  Scratch scratch_;
  const QString small_ = text(scratch_.write("small.tns", "1 1 1 2\n2 1 2 3\n1 2 2 5\n2 2 1 7\n"));
  const QString matrix_ = text(scratch_.write("matrix.tns", "1 1 2\n2 5 3\n3 2 5\n"));
  const QString counts_ = text(scratch_.write("counts.tns", countsText()));

 private slots:
  void theAminoacidReferenceIsMet_data() {
    QTest::addColumn<QStringList>("flags");
    QTest::addColumn<QString>("memory");
    QTest::addColumn<bool>("streamed");
    QTest::newRow("resident") << QStringList() << "100000000" << false;
    QTest::newRow("under a limit") << QStringList{"--memory-limit", "256K"} << "100000000" << true;
    QTest::newRow("on a small device") << QStringList() << "600000" << true;
  }
  void theAminoacidReferenceIsMet() {
    SKIP_WITHOUT_TEST_DATA();
    QFETCH(QStringList, flags);
    QFETCH(QString, memory);
    QFETCH(bool, streamed);
    const fs::path tensors = testData() / "tensors";
    const QStringList command{"cp",       text(tensors / "aminoacid.sptensor.gz"),
                              "--rank",   "3",
                              "--init",   text(tensors / "aminoacid-start.ktensor"),
                              "--tol",    "1e-5",
                              "--device", "gpu",
                              "--plain",  "--json"};
    const Ending outcome = run(kCli, command + flags, {"FIBRA_EMULATOR_MEMORY=" + memory});
    QVERIFY2(outcome.status == 0, outcome.errors.c_str());
    const QJsonObject result = outcome.json();
    QCOMPARE(result["device"].toString(), "gpu");
    QCOMPARE(result["streamed"].toBool(), streamed);
    QCOMPARE(result["iterations"].toInt(), 74);
    VERIFY_NEAR(result["fit"].toDouble(), 0.974896, 1e-6);
    VERIFY_NEAR(result["weights"][0].toDouble(), 33588.1, 1);
    VERIFY_NEAR(result["weights"][1].toDouble(), 23381.6, 1);
    VERIFY_NEAR(result["weights"][2].toDouble(), 21188.3, 1);
  }

  void eachMethodGivesTheCpusModelFromTheSameSeed_data() {
    QTest::addColumn<QString>("command");
    QTest::newRow("non-negative") << "cp --rank 3 --method nonneg";
    QTest::newRow("Poisson") << "cp --rank 3 --method poisson";
    QTest::newRow("unknown cells") << "cp --rank 3 --absent unknown";
    QTest::newRow("non-negative, unknown cells") << "cp --rank 3 --absent unknown --method nonneg";
    QTest::newRow("Tucker") << "tucker --ranks 3,2,4";
  }
  void eachMethodGivesTheCpusModelFromTheSameSeed() {
    QFETCH(QString, command);
    const QStringList arguments =
        command.split(' ') +
        QStringList{counts_, "--iters", "4", "--tol", "0", "--starts", "2", "--json"};
    const QJsonObject cpu = run(kCli, arguments + QStringList{"--device", "cpu"}).json();
    QCOMPARE_GT(cpu["fit"].toDouble(), 0.01);
    for (const QString limit : {"1G", "14K"}) {
      const Ending outcome =
          run(kCli, arguments + QStringList{"--device", "gpu", "--memory-limit", limit});
      QVERIFY2(outcome.status == 0, outcome.errors.c_str());
      const QJsonObject gpu = outcome.json();
      QCOMPARE(gpu["streamed"].toBool(), limit == "14K");
      VERIFY_NEAR(gpu["fit"].toDouble(), cpu["fit"].toDouble(), 1e-9);
      for (qsizetype r = 0; r < cpu["weights"].toArray().size(); ++r) {
        VERIFY_NEAR(gpu["weights"][r].toDouble(), cpu["weights"][r].toDouble(), 1e-6);
      }
    }
  }

  void aSweepGivesTheCpusFits() {
    const auto ranksOn = [&](const QString& device) {
      return run(kCli, {"sweep", counts_, "--ranks", "1-5", "--iters", "3", "--starts", "2",
                        "--device", device, "--json"})
          .json()["ranks"]
          .toArray();
    };
    const QJsonArray cpu = ranksOn("cpu");
    const QJsonArray gpu = ranksOn("gpu");
    QCOMPARE(gpu.size(), 5);
    for (qsizetype k = 0; k < gpu.size(); ++k) {
      VERIFY_NEAR(gpu[k]["fit"].toDouble(), cpu[k]["fit"].toDouble(), 1e-9);
    }
  }

  void theSquareOfWest0479IsMetWholeAndInPanels() {
    SKIP_WITHOUT_TEST_DATA();
    const QString matrix = text(testData() / "matrices/west0479.mtx");
    for (const QString limit : {"1G", "16K"}) {
      const Ending outcome = run(
          kCli, {"multiply", matrix, matrix, "--device", "gpu", "--memory-limit", limit, "--json"});
      QVERIFY2(outcome.status == 0, outcome.errors.c_str());
      const QJsonObject result = outcome.json();
      QCOMPARE(result["streamed"].toBool(), limit == "16K");
      VERIFY_NEAR(result["sum"].toDouble(), -13'843'252.3242, 1e-3);
      VERIFY_NEAR(result["norm"].toDouble(), 317'099'515.752, 1e-2);
    }
  }

  void autoLeavesSmallWorkToTheCpuAndSaysWhy() {
    for (const QStringList& command : {QStringList{"cp", small_, "--rank", "1"},
                                       {"tucker", small_, "--ranks", "1,1,1"},
                                       {"multiply", matrix_, "random:5x2"},
                                       {"eval", "C[i,k] = A[i,j] * A[k,j]", "A=" + matrix_}}) {
      // A GPU that was opened would fail its self-test, and be warned of.
      const QJsonObject result =
          run(kCli, command + QStringList{"--json"}, {"FIBRA_EMULATOR_FAULT=wrong-sums"}).json();
      QCOMPARE(result["device"].toString(), "cpu");
      QVERIFY(result["device_reason"].toString().contains("GPU"));
      QVERIFY(result["device_estimate"].toObject().contains("cpu"));
      QVERIFY(result["warnings"].toArray().isEmpty());
    }
  }

  void aCardIsRememberedInTheUsersCacheFolder() {
    const QStringList environment{"XDG_CACHE_HOME=" + text(scratch_.path("cache"))};
    const QStringList command{"cp", small_,     "--rank", "1",     "--iters",
                              "1",  "--device", "gpu",    "--json"};
    // The self-test takes hundreds of launches, and this fit does not.
    const QStringList failing = environment + QStringList{"FIBRA_EMULATOR_FAILING_LAUNCH=200"};
    VERIFY_CONTAINS(run(kCli, command, failing).errors, "failed its self-test");
    QCOMPARE(run(kCli, command, environment).json()["device_reason"].toString(), "as asked");
    QCOMPARE(run(kCli, command, failing).status, 0);
    VERIFY_CONTAINS(run(kCli, {"doctor"}, failing).errors, "failed its self-test");
    VERIFY_CONTAINS(run(kCli, command, failing).errors, "failed its self-test");
  }

  void afterAFailedSelfTestAskingForTheGpuIsAnError() {
    const Ending outcome = run(kCli, {"cp", small_, "--rank", "1", "--device", "gpu"},
                               {"FIBRA_EMULATOR_FAULT=wrong-sums"});
    QCOMPARE(outcome.status, 1);
    VERIFY_CONTAINS(outcome.errors, "failed its self-test");
  }

  void factorsBeyondTheLimitAreAnErrorWithSizes() {
    const Ending outcome =
        run(kCli, {"cp", small_, "--rank", "64", "--device", "gpu", "--memory-limit", "16K"});
    QCOMPARE(outcome.status, 1);
    VERIFY_CONTAINS(outcome.errors, "the factors and their work space need 68");
  }
};

QTEST_GUILESS_MAIN(GpuProgramsTest)
#include "programs_test.moc"
