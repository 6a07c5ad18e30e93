#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QProcess>
#include <QTest>

#include "figure_reader.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

/// Empty where it was not built.
constexpr const char* kMpiProgram = FIBRA_MPI_PROGRAM;

bool canIsolate() { return QProcess::execute(kMpiProgram, {"isolated", "true"}) == 0; }

const Figure& profileTab(const WindowDriver& user, const QString& name) {
  user.openTab(name);
  return user.find<PlotArea>("profilePlot").figure();
}

std::string factsIn(const WindowDriver& user) {
  return user.labelsIn("side").join('|').toStdString();
}

}  // namespace

class ClusterWindowTest : public WindowCase {
  Q_OBJECT

  /// Each row needs a row of B from the other half.
  std::filesystem::path matrixFile() const {
    return scratch().write("m.tns", "1 4 1\n2 3 2\n3 2 3\n4 1 4\n");
  }

 private slots:
  void aProductOnTwoProcessesIsProfiledRepeatedAndSaved() {
    if (*kMpiProgram == 0) QSKIP("fibra-mpi was not built");
    if (!canIsolate()) QSKIP("mpirun would open a port to the network here");
    WindowDriver user(kMpiProgram);
    user.open(matrixFile());
    user.click("Multiply…");
    user.click("Advanced");
    QVERIFY(!user.namesAlongTheTabKey().contains("Schedule"));
    user.pick("operand 2", "m (");
    user.pick("run on", "Several local");
    user.pick("schedule", "Stationary C");
    user.waitForText("parameters", "Runs on: 2 processes on this computer");
    QCOMPARE(user.namesAlongTheTabKey().count("Processes"), 1);
    user.click("Multiply");
    user.settle();
    QCOMPARE(textOf(*user.items().at(1).tensor()), "4x4: 1 1 4; 2 2 6; 3 3 6; 4 4 4");
    user.click("Copy as Command");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(),
                    "--processes 2 --schedule stationary-c");
    user.click("Run Again…");
    user.click("Multiply");
    user.settle();
    QVERIFY(user.items().at(2).recipe == user.items()[1].recipe);

    const auto path = scratch().path("shared.fibra");
    user.click("Save");
    user.pickFile(path);
    user.settle();
    user.choose("New Project");
    user.open(path);
    VERIFY_CONTAINS(factsIn(user), "Processes|2, on 1 computer|Grid|");
    VERIFY_CONTAINS(factsIn(user), "Schedule|Stationary C|Bytes moved|");
    user.choose("Profile");
    QVERIFY(textsOf(profileTab(user, "Timeline")).contains("Process 2"));
    VERIFY_CONTAINS(writingIn(profileTab(user, "Memory")), "Largest process: peak");
    VERIFY_CONTAINS(writingIn(profileTab(user, "Roofline")), "summed over the processes");
    const Figure processes = profileTab(user, "Processes");
    const std::uint64_t moved = user.items()[2].record.cluster->bytes[0][1];
    QCOMPARE_GT(moved, 0U);
    VERIFY_CONTAINS(readout(processes, inMap(processes, 0.75, 0.25)).toStdString(),
                    "From process 1; To process 2; Moved " + formatBytes(moved));
    user.selectItem("m");
    QCOMPARE(user.find<PlotArea>("profilePlot").accessibleName(), "Timeline plot");
  }

  void aBadHostFileIsRefusedOrFailsTheJobAndAddsNothing() {
    if (*kMpiProgram == 0) QSKIP("fibra-mpi was not built");
    if (!canIsolate()) QSKIP("mpirun would open a port to the network here");
    WindowDriver user(kMpiProgram);
    user.open(matrixFile());
    user.click("Multiply…");
    user.pick("run on", "The hosts");
    user.waitForText("parameters", "Choose a host file.");
    user.type("hostfile", qt(scratch().path("missing").string()));
    user.waitForText("parameters", "missing cannot be read");
    QCOMPARE(user.find<QLabel>("verdict").property("role").toString(), "warning");

    const auto tooSmall = scratch().write("hosts", "localhost slots=1 max_slots=1\n");
    user.type("hostfile", qt(tooSmall.string()));
    user.waitForText("parameters", "Runs on: 2 processes");
    user.click("Multiply");
    user.settle();
    const JobStatus& job = user.window().jobs().all().rbegin()->second;
    QCOMPARE(job.state, JobState::Failed);
    VERIFY_CONTAINS(job.detail.toStdString(), "The processes could not be started.");
    VERIFY_CONTAINS(user.message().toStdString(), "Multiply m");
    QCOMPARE(user.items().size(), 1U);
  }

  void onlyLeastSquaresOfOneRankIsOfferedProcesses() {
    if (*kMpiProgram == 0) QSKIP("fibra-mpi was not built");
    if (!canIsolate()) QSKIP("mpirun would open a port to the network here");
    WindowDriver user(kMpiProgram);
    user.open(matrixFile());
    user.click("Decompose…");
    user.pick("method", "Least squares");
    const auto& runOn = user.find<QComboBox>("run on");
    user.pick("run on", "Several local");
    user.pick("method", "Tucker");
    QVERIFY(!runOn.isEnabled());
    QCOMPARE(runOn.currentText(), "This computer");
    user.waitForText("parameters", "only least squares");
    user.pick("method", "Least squares");
    user.find<QCheckBox>("find").click();
    QVERIFY(!runOn.isEnabled());
    user.find<QCheckBox>("find").click();
    user.type("rank", "1");
    user.click("Decompose");
    user.settle();
    VERIFY_CONTAINS(factsIn(user), "Processes|2, on 1 computer|Bytes moved|");
    user.click("Run Again…");
    QCOMPARE(user.find<QComboBox>("run on").currentText(), "Several local processes");
  }

  void withoutItsProgramTheDialogSaysSo() {
    WindowDriver user;
    user.open(matrixFile());
    user.click("Multiply…");
    user.pick("run on", "Several local");
    user.waitForText("parameters", "fibra-mpi, which is missing");
    user.pick("product", "Sampled");
    user.waitForText("parameters", "Kernel: SDDMM");
    QVERIFY(!user.find<QComboBox>("run on").isEnabled());
  }
};

int main(int argc, char** argv) { return WindowCase::run<ClusterWindowTest>(argc, argv); }

#include "cluster_window_test.moc"
