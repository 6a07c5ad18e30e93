#include <QRegularExpression>
#include <QStandardPaths>
#include <QTest>

#include "support.hpp"

using namespace fibra::testing;
namespace fs = std::filesystem;

namespace {

const fs::path kSource = FIBRA_SOURCE;

/// The archive's folder with the emulated programs in it, on a host with few commands.
class Host {
 public:
  Host() {
    fs::copy(kSource / "app/gpu_check/script", scratch_.path());
    for (const char* folder : {"bin", "path", "tmp"}) fs::create_directory(scratch_.path(folder));
    fs::create_symlink(kCli, scratch_.path("bin/fibra-cli"));
    beforeTheProgram("");
    for (const char* command : {"awk", "bash", "cat", "dirname", "env", "mkdir", "mktemp", "mv",
                                "rm", "sleep", "tee", "timeout"}) {
      fs::create_symlink(QStandardPaths::findExecutable(command).toStdString(),
                         scratch_.path("path") / command);
    }
  }

  const Scratch& scratch() const { return scratch_; }
  void beforeTheProgram(const std::string& commands) const {
    writeScript(scratch_, "bin/fibra-gpu-check", commands + "\nexec \"$PROGRAM\" \"$@\"");
  }
  void install(const std::string& tool, const std::string& body) const {
    writeScript(scratch_, "path/" + tool, body);
  }

  Ending check(const QStringList& arguments) const {
    return run(scratch_.path("check"), QStringList{"--quick"} + arguments,
               {"PATH=" + text(scratch_.path("path")), "OUT=" + text(scratch_.path("out")),
                "TMPDIR=" + text(scratch_.path("tmp")), "HOME=" + text(scratch_.path("home")),
                "CUDA_HOME=" + text(scratch_.path()), "PROGRAM=" + text(kCheck)});
  }

  Json parts(const std::string& step) const {
    return Json::parse(contentsOf(scratch_.path("out/" + step + ".json"))).at("parts");
  }
  Json rows(const std::string& step) const {
    Json all = Json::array();
    for (const Json& part : parts(step))
      all.insert(all.end(), part.at("rows").begin(), part.at("rows").end());
    return all;
  }
  QStringList outcomes(const std::string& step) const {
    QStringList all;
    for (const Json& part : parts(step)) all << QString::fromStdString(part.at("outcome"));
    return all;
  }

 private:
  Scratch scratch_;
};

}  // namespace

/// A rehearsal of the archive's script.
class GpuCheckScriptTest : public QObject {
  Q_OBJECT

 private slots:
  void everyStepPassesAndWritesItsResults() {
    const Host host;
    fs::copy(kSource / "tests/gpu_check/mocks", host.scratch().path("path"));
    const std::string name = "-a \"b\" \\ $(c) 'd'; é*.tns";
    const fs::path file =
        host.scratch().write(name, "1 1 1 2\n2 1 2 3\n1 2 2 5\n2 2 1 7\n3 3 3 1\n");
    const Ending outcome = host.check({"--ranks", "2", "--precision", "f64", text(file)});
    QVERIFY2(outcome.status == 0, (outcome.output + outcome.errors).c_str());
    QCOMPARE(outcome.errors, "");

    for (const auto& [step, parts] :
         {std::pair{"start", 2}, {"benchmarks", 4}, {"runs", 3}, {"tools", 5}, {"files", 1}}) {
      QCOMPARE(host.outcomes(step), QStringList(parts, "passed"));
    }
    QCOMPARE_GE(host.outcomes("conformance").size(), 12);
    QCOMPARE(host.outcomes("conformance").count("passed"), host.outcomes("conformance").size());
    QCOMPARE(count(host.rows("start"), {{"table", "starts"}}), 3);
    QCOMPARE(count(host.rows("start"), {{"device", "gpu"}, {"ran_on", "gpu"}}), 1);
    QCOMPARE(count(host.rows("benchmarks"), {{"table", "streaming"}}), 1);
    const Json runs = matching(host.rows("runs"), {{"agrees", true}, {"auto_slow", nullptr}});
    QCOMPARE(runs.size(), 13U);
    for (const Json& row : runs) QVERIFY2(row["gpu"]["device"] == "gpu", row.dump().c_str());
    QCOMPARE(count(host.rows("files"), {{"input", name}, {"entries", 5}, {"agrees", true}}), 1);
    QCOMPARE(count(host.rows("tools"), {{"kernel", "rowListKernel<double, (int)4>"},
                                        {"launches", 2},
                                        {"ms", 3},
                                        {"fp64_instructions", 6'000'000'002}}),
             2);

    const std::string report = contentsOf(host.scratch().path("out/report.txt"));
    QVERIFY(outcome.output.starts_with(report));
    VERIFY_CONTAINS(report, "synccheck, ERROR SUMMARY");
    QCOMPARE(std::distance(fs::directory_iterator(host.scratch().path("out")), {}), 7);
    QVERIFY(fs::is_empty(host.scratch().path("tmp")));
    QVERIFY(!fs::exists(host.scratch().path("home")));
  }

  void aSuiteThatFailsOrCrashesSpoilsNoOther() {
    const Host host;
    host.beforeTheProgram(R"(case $1 in
      conformance/cp/automatic) export FIBRA_EMULATOR_FAULT=wrong-sums ;;
      conformance/methods/automatic)
        while [ "$1" != --json ]; do shift; done
        printf '{"table":"devices"}\nunfinished' >"$2"
        kill -SEGV $$ ;;
    esac)");
    const Ending outcome = host.check({"conformance", "--only", "automatic"});
    QCOMPARE(outcome.status, 1);
    QCOMPARE(host.outcomes("conformance"), QStringList({"failed", "crashed", "passed"}));
    QCOMPARE_GT(count(host.parts("conformance")[0]["rows"], {{"table", "failures"}}), 0);
    QCOMPARE(host.parts("conformance")[1]["rows"].dump(), R"([{"table":"devices"}])");
  }

  void aSuiteThatHangsIsEndedAndLeavesTimeForTheNext() {
    const Host host;
    host.beforeTheProgram(R"(case $1 in
      conformance/cp/automatic) trap '' TERM; exec sleep 600 ;;
      conformance?*) exit 0 ;;
    esac)");
    const Ending outcome = host.check({"conformance", "--only", "automatic", "--seconds", "24"});
    QCOMPARE(outcome.status, 1);
    QCOMPARE(host.outcomes("conformance"), QStringList({"timed-out", "passed", "passed"}));
  }

  void aToolThatIsMissingOrRefusesIsASkipAndAFindingIsAFailure() {
    const Host host;
    QCOMPARE(host.check({"tools", "--only", "check"}).status, 0);
    QCOMPARE(count(host.rows("tools"), {{"reason", "compute-sanitizer was not found"}}), 2);

    host.install("compute-sanitizer", R"(case $2 in
      memcheck) echo '========= Invalid __global__ write of size 8' ;;
      *) echo '========= Error: Device not supported.' ;;
    esac; exit 1)");
    const Ending outcome = host.check({"tools", "--only", "check"});
    QCOMPARE(outcome.status, 1);
    QCOMPARE(host.outcomes("tools"), QStringList({"failed", "skipped"}));
    VERIFY_CONTAINS(outcome.output, "Invalid __global__ write");

    host.install("ncu", "echo '==WARNING== No kernels were profiled.'");
    QCOMPARE(host.check({"tools", "--only", "ncu-f64"}).status, 1);
  }

  void theProfiledKernelsExist() {
    std::string sources;
    for (const auto& file : fs::directory_iterator(kSource / "gpu/kernels"))
      sources += contentsOf(file.path());
    const QStringList kernels =
        QRegularExpression("kernels='(.+)'")
            .match(QString::fromStdString(contentsOf(kSource / "app/gpu_check/script/check")))
            .captured(1)
            .split('|');
    QCOMPARE_GE(kernels.size(), 5);
    for (const QString& kernel : kernels)
      QVERIFY2(sources.find(" " + kernel.toStdString() + "(") != sources.npos, qPrintable(kernel));
  }

  void wrongUsageIsRefusedBeforeAnyStep() {
    const Host host;
    for (const auto& [arguments, message] :
         {std::pair{"start benchmark", "There is no step, option or file benchmark."},
          {"--seconds 1+1", "--seconds takes a whole number"},
          {"--ranks none", "--ranks takes whole numbers"},
          {"start --only runs", "No part of these steps"}}) {
      const Ending outcome = host.check(QString(arguments).split(' '));
      QCOMPARE(outcome.status, 2);
      QCOMPARE(outcome.output, "");
      VERIFY_CONTAINS(outcome.errors, message);
    }
  }
};

QTEST_GUILESS_MAIN(GpuCheckScriptTest)
#include "script_test.moc"
