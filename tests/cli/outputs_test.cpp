#include <QTest>
#include <csignal>
#include <map>

#include "fibra/testing/program.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra::testing;
namespace fs = std::filesystem;

/// What the real program may write over, and what it writes when things go wrong.
class OutputsTest : public QObject {
  Q_OBJECT

  void start(QProcess& process, const QString& line) const {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("CUDA_VISIBLE_DEVICES", "-1");
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(QString::fromStdString(scratch_->path().string()));
    process.start(FIBRA_CLI, QProcess::splitCommand(line));
  }

  Ending run(const QString& line) const {
    QProcess process;
    start(process, line);
    return finish(process);
  }

  /// Returns once it has shown its progress.
  bool startEndlessFit(QProcess& process, const QString& output) const {
    start(process, "cp random:200x200 --rank 8 --tol 0 --iters 1000000000 --json -o " + output);
    process.setReadChannel(QProcess::StandardError);
    return process.waitForReadyRead(kPatienceMilliseconds) && process.processId() > 0;
  }

  std::map<fs::path, std::string> files() const {
    std::map<fs::path, std::string> all;
    for (const auto& entry : fs::directory_iterator(scratch_->path()))
      all[entry.path().filename()] = contentsOf(entry.path());
    return all;
  }

  std::unique_ptr<Scratch> scratch_;

 private slots:
  void init() { scratch_ = std::make_unique<Scratch>(); }

  void noOutputReplacesAnInput() {
    scratch_->write("a.tns", "1 1 1\n2 2 3\n");
    scratch_->write("a.tns.mode-1-x.map", "p\nq\n");
    scratch_->write("t.csv", "who,shop\na,x\nb,y\n");
    scratch_->write("names.csv", "A\nB\n");
    for (const char* line :
         {"convert a.tns study.mat", "convert a.tns b.tns.gz", "cp a.tns --rank 1 -o m.npz",
          "convert m.npz lambda.mat", "import t.csv --mode who --mode shop -o p.fibra"})
      QCOMPARE(run(line).status, 0);
    fs::create_hard_link(scratch_->path("study.mat"), scratch_->path("hard.mat"));
    fs::rename(scratch_->path("b.tns.gz.mode-1-x.map"), scratch_->path("b.tns.mode-1-x.map"));
    QStringList lines{"cp study.mat --rank 1 -o study.mat",
                      "cp study.mat --rank 1 -o hard.mat",
                      "tucker study.mat --ranks 1,1 -o ./study.mat",
                      "sweep study.mat --ranks 1-2 -o study.mat",
                      "convert a.tns a.tns",
                      "convert b.tns.gz b.tns",
                      "convert mode1.mat lambda.mat",
                      "convert m.npz study.mat --data study.mat",
                      "cp a.tns --rank 1 --init m.npz -o m.npz",
                      "predict m.npz --at a.tns -o a.tns",
                      "predict m.npz --at a.tns -o m.npz",
                      "multiply random:2x2 a.tns -o a.tns",
                      "eval \"B[i] = A[i,j]\" A=a.tns -o a.tns",
                      "prepare log1p a.tns -o a.tns",
                      "prepare label a.tns --mode 1 --labels names.csv -o names.csv",
                      "import --recipe p.fibra -o t.csv",
                      "import --recipe p.fibra --profile t.csv",
                      "info a.tns --trace a.tns.mode-1-x.map",
                      "info study.mat --profile hard.mat"};
#ifndef _WIN32
    fs::create_symlink("study.mat", scratch_->path("soft.mat"));
    fs::create_symlink("p.fibra", scratch_->path("project.h5"));
    lines << "cp soft.mat --rank 1 -o study.mat" << "convert p.fibra:t project.h5";
#endif
    const auto before = files();
    for (const QString& line : lines) {
      const Ending outcome = run(line);
      VERIFY_CONTAINS(outcome.errors, "would overwrite");
      QVERIFY2(outcome.status == 2 && files() == before, qPrintable(line));
    }
    QCOMPARE(run("cp p.fibra --rank 1 -o p.fibra").status, 0);
  }

  void unknownCellsBecomeZerosOnlyOnPurpose() {
    scratch_->write("gap.txt", "tensor\n2\n2 2\n1 2 4 nan\n");
    const Ending refused = run("convert gap.txt a.tns");
    QCOMPARE(refused.status, 1);
    VERIFY_CONTAINS(refused.errors, "convert --absent zero");
    QCOMPARE(files().size(), 1U);
    QCOMPARE(run("convert gap.txt a.tns --absent zero").status, 0);
    QCOMPARE(contentsOf(scratch_->path("a.tns")), "1 1 1\n1 2 4\n2 1 2\n");
    QCOMPARE(run("convert a.tns a.npz --absent unknown").status, 0);

    QCOMPARE(run("cp a.npz --rank 1 --tol 1e-12 -o m.ktensor").status, 0);
    for (const std::string name : {"cells.csv", "cells.tns"}) {
      QCOMPARE(run(("predict m.ktensor --cell 2,2 -o " + name).c_str()).status, 0);
      const std::string text = contentsOf(scratch_->path(name));
      QCOMPARE(std::ranges::count(text, '\n'), name == "cells.csv" ? 2 : 1);
      VERIFY_NEAR(std::stod(text.substr(text.find_last_of(", ") + 1)), 8, 1e-3);
    }
  }

  void aRequestToEndKeepsTheModel() {
#ifdef _WIN32
    QSKIP("There are no such signals here");
#else
    for (const int signal : {SIGTERM, SIGHUP}) {
      init();
      QProcess process;
      process.setChildProcessModifier([signal] { std::signal(signal, SIG_DFL); });
      QVERIFY(startEndlessFit(process, "p.fibra"));
      for (int twice = 0; twice < 2; ++twice) kill(static_cast<pid_t>(process.processId()), signal);
      const Ending outcome = finish(process);
      QCOMPARE(outcome.status, 0);
      QCOMPARE(run("info \"p.fibra:CP, rank 8\" --json").json()["weights"],
               outcome.json()["weights"]);
      QCOMPARE(files().size(), 1U);
    }
#endif
  }

  void aModelWhoseOutputFailsIsRescued() {
#ifdef _WIN32
    QSKIP("Ctrl+C cannot be sent to one process here");
#else
    QProcess process;
    QVERIFY(startEndlessFit(process, "p.fibra"));
    scratch_->write("p.fibra", "no longer a project");
    kill(static_cast<pid_t>(process.processId()), SIGINT);
    const Ending outcome = finish(process);
    QCOMPARE(outcome.status, 1);
    VERIFY_CONTAINS(outcome.errors, "The result is in p-rescued.fibra");
    QCOMPARE(run("info \"p-rescued.fibra:CP, rank 8\" --json").json()["weights"],
             outcome.json()["weights"]);
#endif
  }
};

QTEST_GUILESS_MAIN(OutputsTest)
#include "outputs_test.moc"
