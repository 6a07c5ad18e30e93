#include <sched.h>

#include <QTest>
#include <fstream>
#include <set>

#include "fibra/testing/support.hpp"
#include "mpirun.hpp"

using namespace fibra::testing;
namespace fs = std::filesystem;

namespace {

using Texts = std::vector<std::string>;

/// Those whose command line holds the text.
std::vector<fs::path> processesWith(const std::string& text) {
  std::vector<fs::path> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(entry.path() / "cmdline"), line);
    if (line.find(text) != std::string::npos) found.push_back(entry.path());
  }
  return found;
}

/// Whether the process's network has a route out of it, by IPv4 or IPv6.
bool seesANetwork(const fs::path& process) {
  std::ifstream routes(process / "net/route");
  std::string line;
  std::getline(routes, line);  // The heading.
  if (std::getline(routes, line)) return true;
  for (std::ifstream addresses(process / "net/if_inet6"); std::getline(addresses, line);) {
    if (!line.ends_with(" lo")) return true;
  }
  return false;
}

/// The addresses on which the process listens for TCP, or is bound for UDP, as /proc spells them.
Texts listeningAddresses(const fs::path& process) {
  std::set<std::string> own;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(process / "fd", gone))
    own.insert(fs::read_symlink(entry.path(), gone).string());
  Texts addresses;
  for (const std::string table : {"tcp", "tcp6", "udp", "udp6"}) {
    std::ifstream sockets(process / "net" / table);
    for (std::string line; std::getline(sockets, line);) {
      const QStringList fields = QString::fromStdString(line).simplified().split(' ');
      if (own.contains("socket:[" + fields[9].toStdString() + "]") &&
          (fields[3] == "0A" || table.starts_with("udp")))
        addresses.push_back(fields[1].section(':', 0, 0).toStdString());
    }
  }
  return addresses;
}

}  // namespace

/// A run on this computer's processes stays on this computer.
class LocalRunTest : public QObject {
  Q_OBJECT

  void start(QProcess& process, const QString& line, const QStringList& variables = {},
             const char* program = FIBRA_CLI) const {
    QProcessEnvironment environment;
    environment.insert("CUDA_VISIBLE_DEVICES", "");
    environment.insert("FIBRA_SHARED_FOLDER", scratch_.path().c_str());
    for (const QString& variable : variables)
      environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
    process.setProcessEnvironment(environment);
    process.start(program, QProcess::splitCommand(line));
  }

  QString script(const char* name, const std::string& body) const {
    const fs::path path = scratch_.write(name, "#!/bin/sh\n" + body + '\n');
    fs::permissions(path, fs::perms::owner_all);
    return path.c_str();
  }

  Scratch scratch_;
  QString fit_ = "cp random:30x30 --rank 2 --processes 2 --json";

 private slots:
  void noSocketListensBeyondLoopback() {
    if (!canIsolate()) QSKIP("This system gives a process no network of its own");
    QProcess process;
    start(process, fit_ + " --tol 0 --iters 1000000000");
    process.setReadChannel(QProcess::StandardError);
    QByteArray progress;
    while (!progress.contains("Iteration") && process.waitForReadyRead(kPatienceMilliseconds))
      progress += process.readAll();
    std::vector<fs::path> all = processesWith(scratch_.path("fibra-job").string());
    all.emplace_back("/proc/" + std::to_string(process.processId()));
    Texts exposed;
    std::size_t listening = 0;
    for (const fs::path& each : all) {
      for (const std::string& address : listeningAddresses(each)) {
        ++listening;
        if (address != "0100007F" && seesANetwork(each)) exposed.push_back(address);
      }
    }
    process.terminate();
    QCOMPARE(finish(process).json()["stop"], "stopped");
    QCOMPARE_GT(listening, 0U);
    QCOMPARE(exposed, Texts());
  }

  void withoutANetworkOfItsOwnItAsks() {
    if (!seesANetwork("/proc/self")) QSKIP("There is no network to keep it from");
    const QString mpirun = "FIBRA_MPIRUN=" + script("mpirun", "echo was started; exit 1");
    const auto errorsWith = [&](const QString& flags) {
      QProcess process;
      // A user whom the namespace does not map can make no other.
      process.setChildProcessModifier([] { unshare(CLONE_NEWUSER); });
      start(process, fit_ + flags, {mpirun});
      return finish(process).errors;
    };
    const std::string asked = errorsWith("");
    if (asked.find("was started") != std::string::npos &&
        QProcess::execute("unshare", {"-U", "true"}) != 0)
      QSKIP("The right to make a network cannot be given up here");
    VERIFY_CONTAINS(asked, "(--control-port open)");
    VERIFY_CONTAINS(errorsWith(" --control-port open"), "was started");
  }

  void anAllocationOfSlurmIsNotUsed() {
    if (!canIsolate()) QSKIP("This system gives a process no network of its own");
    script("srun", ": > \"$0-was-started\"; exit 1");
    QProcess process;
    start(process, fit_,
          {"PATH=" + QString(scratch_.path().c_str()), "SLURM_JOBID=7", "SLURM_JOB_ID=7",
           "SLURM_NODELIST=127.0.0.2", "SLURM_TASKS_PER_NODE=2", "SLURM_JOB_CPUS_PER_NODE=2",
           "SLURM_STEP_NUM_TASKS=2"});
    const Ending outcome = finish(process);
    QVERIFY2(outcome.status == 0, outcome.errors.c_str());
    QVERIFY(!fs::exists(scratch_.path("srun-was-started")));
  }

  void tasksThatSrunDidNotJoinAreRefused() {
    QProcess process;
    start(process, "cp random:30x30 --rank 2", {"SLURM_STEP_NUM_TASKS=64"}, FIBRA_MPI_PROGRAM);
    const Ending outcome = finish(process);
    QCOMPARE(outcome.status, 1);
    VERIFY_CONTAINS(outcome.errors, "--mpi=pmix");
  }
};

QTEST_GUILESS_MAIN(LocalRunTest)
#include "local_run_test.moc"
