#include <QJsonArray>
#include <QTest>
#include <csignal>
#include <fstream>

#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/operations/cluster/mpirun.hpp"
#include "fibra/operations/cluster/processes.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/records/cluster_run.hpp"
#include "fibra/testing/calls.hpp"
#include "fibra/testing/support.hpp"
#include "mpirun.hpp"

using namespace fibra;
using namespace fibra::testing;
namespace fs = std::filesystem;
using Whole = std::int64_t;

/// Jobs of several processes, as the window and the command line start them.
class ClusterTest : public QObject {
  Q_OBJECT

  /// The processes whose command line holds this text, and the folder of this test's jobs.
  std::vector<int> running(std::string_view text = "") const {
    std::vector<int> found;
    for (const auto& entry : fs::directory_iterator("/proc")) {
      std::string line;
      std::getline(std::ifstream(entry.path() / "cmdline"), line);
      std::ranges::replace(line, '\0', ' ');
      if (line.find(jobs_.string()) != std::string::npos && line.starts_with(text))
        found.push_back(std::stoi(entry.path().filename().string()));
    }
    return found;
  }
  std::vector<int> workers() const { return running(FIBRA_BIN "/fibra-mpi job"); }
  bool nothingIsLeft() const { return running().empty() && fs::is_empty(jobs_); }

  void start(QProcess& process, const QString& line, const char* program = "/fibra-cli",
             int emulatorBytes = 1 << 30) const {
    QProcessEnvironment environment;
    environment.insert("FIBRA_EMULATOR_MEMORY", QString::number(emulatorBytes));
    environment.insert("CUDA_VISIBLE_DEVICES", "");
    environment.insert("FIBRA_SHARED_FOLDER", jobs_.c_str());
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(scratch_.path().c_str());
    process.start(QString(FIBRA_BIN) + program, QProcess::splitCommand(line));
  }

  Ending run(const QString& line, const char* program = "/fibra-cli") const {
    QProcess process;
    start(process, line, program);
    return finish(process);
  }

  Item multiply(const Operand& a, const Operand& b, const Arguments& arguments,
                const Job& job = {}) const {
    return resultOf("multiply", {a, b}, arguments, devices_, job);
  }

  std::string refusal(const Arguments& arguments) const {
    return errorOf([&] { multiply(matrix_, matrix_, arguments); });
  }

  static Arguments endlessFit() {
    return {
        {"rank", Whole{3}}, {"iters", Whole{1'000'000'000}}, {"tol", 0.0}, {"processes", Whole{2}}};
  }

  static void compareSums(const Ending& actual, const Ending& expected) {
    QVERIFY2(actual.status == 0, actual.errors.c_str());
    QCOMPARE(actual.json()["entries"], expected.json()["entries"]);
    for (const char* key : {"sum", "norm", "minimum", "maximum"})
      VERIFY_NEAR(actual.json()[key].toDouble() / expected.json()[key].toDouble(), 1, 1e-10);
    QCOMPARE_GT(actual.json()["bytes_moved"].toDouble(), 0);
  }

  Scratch scratch_;
  /// A shell would make a mess of this name.
  fs::path jobs_ = scratch_.path("jobs; $(touch x) 'a b'");
  Devices devices_{makeCpuBackend(), []() -> BackendPtr { throw Error("no GPU"); },
                   FIBRA_BIN "/fibra-mpi"};
  Item matrix_ = makeDataItem("A", randomTensor({300, 300}, 20'000, Spread::Skewed, 1));
  Item tensor_ = makeDataItem("X", randomTensor({40, 30, 20}, 2000, Spread::Skewed, 2));

 private slots:
  void initTestCase() {
    if (!canIsolate()) QSKIP("mpirun would open a port to the network here");
    fs::create_directory(jobs_);
    qputenv("FIBRA_SHARED_FOLDER", jobs_.c_str());
    qputenv("CUDA_VISIBLE_DEVICES", "-1");
    exportItem(matrix_, scratch_.path("a.fibra"));
    exportItem(tensor_, scratch_.path("x.fibra"));
  }

  void cleanup() { QTRY_VERIFY_WITH_TIMEOUT(nothingIsLeft(), 30'000); }

  void aProductHasItsValuesLabelsAndLanesAndCanBeSaved() {
    Modes modes = matrix_.tensor()->modes();
    modes[0] = {300, "from", std::make_shared<const std::vector<std::string>>(300, "label")};
    const Item a =
        makeDataItem("A", std::make_shared<const SparseTensor>(matrix_.tensor()->withModes(modes)));
    const fs::path hosts = scratch_.write("hosts; $(touch y)", "# mine\nlocalhost slots=2\n");
    Project project;
    project.add(multiply(a, a, {{"processes", Whole{3}}, {"hostfile", hosts.string()}}));
    saveProject(project, scratch_.path("saved.fibra"));
    const Item result = openProject(scratch_.path("saved.fibra")).project.items().at(0);

    const TensorPtr expected = multiply(a, a, {}).tensor();
    QVERIFY(std::ranges::equal(result.tensor()->indices(1), expected->indices(1)));
    QCOMPARE_LT(productDifference(result.tensor()->values(), expected->values(), 0), 1e-12);
    QCOMPARE(result.tensor()->modes()[0].label(7), "label");
    QCOMPARE(result.record.cluster->processes.size(), 3U);
    VERIFY_CONTAINS(result.record.cluster->reason, result.record.cluster->schedule);
    QCOMPARE(result.timeline()->lanes.back().name, "Process 3");
    QCOMPARE_GT(result.record.cluster->bytesMoved(), 0U);
  }

  void anItemIsReadFromItsProjectUnlessThatWasReplaced() {
    fs::copy(scratch_.path("a.fibra"), scratch_.path("own.fibra"));
    const Item stored = openProject(scratch_.path("own.fibra")).project.items().at(0);
    std::uintmax_t written = 0;
    const auto weigh = [&](const Progress& progress) {
      if (progress.activity == "Starting the processes")
        written = fs::file_size(fs::directory_iterator(jobs_)->path() / "job.h5");
    };
    const TensorPtr expected = multiply(matrix_, RandomOperand{300, 5}, {}).tensor();
    for (const bool replaced : {false, true}) {
      if (replaced) saveProject({}, scratch_.path("own.fibra"));
      const Item result =
          multiply(stored, RandomOperand{300, 5}, {{"processes", Whole{2}}}, {.onProgress = weigh});
      QCOMPARE_LT(productDifference(result.tensor()->values(), expected->values(), 0), 1e-12);
      QCOMPARE(written > expected->entryCount() + matrix_.tensor()->values().size_bytes(),
               replaced);
    }
  }

  void theCommandLineRunsWithoutAnEnvironment() {
    const QString line = "multiply a.fibra random:300x6:4 --transpose-a --json";
    const Ending one = run(line);
    const Ending four = run(line + " --processes 4 --schedule steal --grid 2x2 -o c.fibra");
    compareSums(four, one);
    QCOMPARE(four.json()["schedule"], "steal");
    QCOMPARE(openProject(scratch_.path("c.fibra")).project.items().size(), 3U);
  }

  void theEmulatedGpuCanBeTheLocalBackEnd() {
    for (const QString line :
         {"multiply a.fibra random:300x6 --json", "multiply a.fibra a.fibra --json"}) {
      const Ending two =
          run(line + " --processes 2 --device gpu --schedule stationary-b", "/fibra-cli-emulated");
      compareSums(two, run(line));
      QCOMPARE(two.json()["device"], "gpu");
    }
  }

  void processesThatShareAGpuDivideItsMemory() {
    // A process's rows of the factors take 12 MB.
    std::string diagonal;
    for (int k = 1; k <= 6000; ++k) diagonal += formatted("{} {} 1\n", k, k);
    scratch_.write("diagonal.tns", diagonal);
    QProcess process;
    start(process, "cp diagonal.tns --rank 256 --iters 1 --processes 2 --device gpu",
          "/fibra-cli-emulated", 16 << 20);
    const Ending shared = finish(process);
    QCOMPARE_NE(shared.status, 0);
    VERIFY_CONTAINS(shared.errors, "the memory limit is 7.5");
  }

  void fibraMpiRunsDirectlyUnderMpirun() {
    const QString a = scratch_.path("a.fibra").c_str();
    const QString program = FIBRA_BIN "/fibra-mpi";
    compareSums(
        underMpirun(3, {program, "multiply", a, a, "--json", "-o", scratch_.path("c.mtx").c_str()}),
        run("multiply a.fibra a.fibra --json"));
    QCOMPARE(run("info c.mtx").status, 0);
    const Ending wrong = underMpirun(2, {program, "info", a});
    QCOMPARE(wrong.status, 2);
    VERIFY_CONTAINS(wrong.errors, "runs multiply and cp");
  }

  void cpGoesOnFromAModelAsOneProcessDoes() {
    Arguments arguments{{"rank", Whole{3}}, {"iters", Whole{5}}, {"tol", 0.0}};
    const Item start = resultOf("cp", {tensor_}, arguments, devices_);
    const Item expected = resultOf("cp", {tensor_, start}, arguments, devices_);
    arguments["processes"] = Whole{3};
    const Item model = resultOf("cp", {tensor_, start}, arguments, devices_);
    VERIFY_NEAR(model.modelFacts()->run->fit, expected.modelFacts()->run->fit, 1e-10);
    QCOMPARE_LT(productDifference(model.model()->factors[1].values(),
                                  expected.model()->factors[1].values(), 0),
                1e-8);
    QCOMPARE(model.name, expected.name);
    QCOMPARE(model.record.cluster->processes.size(), 3U);
  }

  void aStoppedFitKeepsItsModel() {
    std::stop_source stop;
    const Item model = resultOf("cp", {tensor_}, endlessFit(), devices_, {stop.get_token()},
                                [&](const LiveCurves&) { stop.request_stop(); });
    QVERIFY(model.modelFacts()->run->stop == StopReason::StoppedByUser);
    QCOMPARE_GT(model.modelFacts()->run->fit, 0);
  }

  void aStoppedProductEnds() {
    std::stop_source stop;
    const auto onProgress = [&](const Progress& progress) {
      if (progress.activity == "Reading the shares") stop.request_stop();
    };
    QVERIFY_THROWS_EXCEPTION(Stopped, multiply(matrix_, matrix_, {{"processes", Whole{2}}},
                                               {stop.get_token(), onProgress}));
  }

  void aDeadProcessFailsTheJob() {
    const auto killOne = [&](const LiveCurves& curves) {
      if (curves.fits.size() == 1) kill(workers().at(1), SIGKILL);
    };
    VERIFY_CONTAINS(
        errorOf([&] { resultOf("cp", {tensor_}, endlessFit(), devices_, {}, killOne); }),
        "A process died");
  }

  void aKilledParentLeavesNothingAndItsProjectWhole() {
    const std::string before = contentsOf(scratch_.path("x.fibra"));
    QProcess parent;
    start(parent, "cp x.fibra --rank 3 --iters 1000000000 --tol 0 --processes 2 -o x.fibra");
    QTRY_COMPARE_WITH_TIMEOUT(workers().size(), 2U, kPatienceMilliseconds);
    parent.kill();
    parent.waitForFinished();
    QTRY_VERIFY_WITH_TIMEOUT(nothingIsLeft(), 30'000);
    QVERIFY(contentsOf(scratch_.path("x.fibra")) == before);
  }

  void missingProgramsAreNamed() {
    qputenv("FIBRA_MPIRUN", scratch_.path("mpirun").c_str());
    const std::string withoutMpirun = refusal({{"processes", Whole{2}}});
    qunsetenv("FIBRA_MPIRUN");
    VERIFY_CONTAINS(withoutMpirun, "Several processes need MPI");
    const Devices without(makeCpuBackend(), {}, scratch_.path("fibra-mpi").string());
    VERIFY_CONTAINS(errorOf([&] { resultOf("cp", {tensor_}, endlessFit(), without); }),
                    "fibra-mpi, which is missing");
  }

  void aHostFileSavedOnWindowsRunsTheJob() {
    const fs::path hosts = scratch_.write("windows", "\ufefflocalhost slots=2\r\n\r\n# end");
    QVERIFY(!namesOtherHosts(hosts));
    QVERIFY(!namesOtherHosts(scratch_.write("spelt", "LOCALHOST\nlocalhost:2\n")));
    QCOMPARE(refusal({{"processes", Whole{2}}, {"hostfile", hosts.string()}}), "(no error)");
  }

  void badHostFilesAreExplained() {
    const auto with = [&](const fs::path& hosts) {
      return refusal({{"processes", Whole{2}}, {"hostfile", hosts.string()}});
    };
    VERIFY_CONTAINS(with(scratch_.path("absent")), "cannot be read");
    VERIFY_CONTAINS(with(scratch_.write("none", "# nothing\n")), "lists no computer");
    VERIFY_CONTAINS(with(scratch_.write("slots", "localhost slots=many\n")),
                    "could not be started. mpirun says:");
    VERIFY_CONTAINS(with(scratch_.path("slots")), scratch_.path("slots").string());
    VERIFY_CONTAINS(refusal({{"hostfile", "hosts"}}), "needs the number of processes");
  }

  void aProcessesErrorReachesTheUser() {
    VERIFY_CONTAINS(refusal({{"processes", Whole{2}}, {"device", "gpu"}}),
                    "Cannot compute on a GPU");
    QVERIFY_THROWS_EXCEPTION(
        DoesNotFit,
        multiply(matrix_, matrix_, {{"processes", Whole{2}}, {"memory-limit", Whole{1000}}}));
  }

  void whatOnlyOneProcessCanDoIsRefused() {
    const Arguments two{{"processes", Whole{2}}};
    VERIFY_CONTAINS(errorOf([&] { multiply(tensor_, RandomOperand{20, 2}, two); }), "not a matrix");
    VERIFY_CONTAINS(errorOf([&] { multiply(RandomOperand{2, 300}, matrix_, two); }), "A is dense");
    VERIFY_CONTAINS(refusal({{"processes", Whole{4}}, {"grid", "3x2"}}), "such as 4x1");
    Arguments arguments = endlessFit();
    arguments["method"] = "nonneg";
    VERIFY_CONTAINS(errorOf([&] { estimateOf("cp", {tensor_}, arguments, devices_); }),
                    "another method");
  }
};

QTEST_GUILESS_MAIN(ClusterTest)
#include "cluster_test.moc"
