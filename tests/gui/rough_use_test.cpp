#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>

#include "fibra/compute/synthetic.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/io/write.hpp"
#include "random_user.hpp"
#include "window_case.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

void writeInputs(const Scratch& folder) {
  const auto write = [&](const char* name, const Shape& shape, std::size_t draws) {
    writeTensor(*randomTensor(shape, draws, Spread::Uniform, 1), TensorFormat::Frostt,
                folder.path(name));
  };
  write("cube.tns", {9, 6, 5}, 120);
  write("square.tns", {12, 12}, 60);
  write("dense.tns", {3, 3}, 200);
  folder.write("log.csv", "when,who,what\n2024-01-01,a,x\n2024-01-02,b,x\n2024-01-02,a,y\n,c,y\n");
}

std::ptrdiff_t jobsIn(WindowDriver& user, JobState state) {
  return std::ranges::count(user.window().jobs().all(), state,
                            [](const auto& job) { return job.second.state; });
}

void stopAll(WindowDriver& user) {
  if (user.window().jobs().anyActive()) user.choose("Stop All Jobs");
  user.settle();
}

}  // namespace

/// What people do to a window while it is busy.
class RoughUseTest : public WindowCase {
  Q_OBJECT

  void openCube(WindowDriver& user) const {
    writeInputs(scratch());
    user.open(scratch().path("cube.tns"));
  }

  /// Each item's parent is there, and each comes back from a file with its data.
  void verifyWhole(WindowDriver& user) const {
    const Project& project = user.window().document().project();
    saveProject(project, scratch().path("whole.fibra"));
    const Project saved = openProject(scratch().path("whole.fibra")).project;
    QCOMPARE(saved.items().size(), project.items().size());
    for (const Item& item : saved.items()) {
      QVERIFY(item.parent == kNoItem || saved.find(item.parent) != nullptr);
      const Modes modes =
          item.dataFacts() != nullptr ? item.tensor()->modes() : item.model()->modes;
      QCOMPARE(shapeOf(modes), item.shape);
    }
  }

 private slots:
  void theDataIsRemovedWhileItIsDecomposed() {
    WindowDriver user;
    openCube(user);
    user.startEndlessRun();
    user.clickItem("cube");
    user.choose("Remove");
    stopAll(user);
    verifyWhole(user);
    while (user.items().empty() || user.items()[0].name != "cube") user.choose("Undo");
    user.settle();
    verifyWhole(user);
  }

  /// Mesa's threads corrupt the heap when the machine is busy: see `Canvas::prepareOpenGl`.
  void theSoftwareRendererStartsNoThreads() {
    const std::filesystem::path threads = "/proc/self/task";
    if (!std::filesystem::exists(threads)) QSKIP("This system does not list threads in /proc");
    WindowDriver user;
    openCube(user);
    QVERIFY(!user.pixels().isNull());
    for (const auto& thread : std::filesystem::directory_iterator(threads))
      QVERIFY(!contentsOf(thread.path() / "comm").starts_with("llvmpipe"));
  }

  void anItemIsRemovedWhileItsNameIsEdited() {
    WindowDriver user;
    openCube(user);
    user.open(scratch().path("square.tns"));
    user.selectItem("square");
    user.choose("Rename");
    QTest::keyClicks(user.find<ProjectTree>().findChild<QLineEdit*>(), "other");
    user.choose("Remove");
    user.settle();
    QCOMPARE(user.items().size(), 1U);
    QCOMPARE(user.items()[0].name, "cube");
  }

  void aSaveDuringARunHoldsWhatWasFinished() {
    WindowDriver user;
    openCube(user);
    user.startEndlessRun();
    user.choose("Save As");
    user.pickFile(scratch().path("during.fibra"));
    WindowDriver::waitFor("the save", [&] { return !user.window().document().modified(); });
    QCOMPARE(jobsIn(user, JobState::Running), 1);
    QCOMPARE(openProject(scratch().path("during.fibra")).project.items().size(), 1U);
    stopAll(user);
    QCOMPARE(user.items().size(), 2U);
    QVERIFY(user.window().document().modified());
  }

  void aTypedExpressionIsNotLostWithoutAQuestion() {
    WindowDriver user;
    openCube(user);
    user.choose("Save As");
    user.pickFile(scratch().path("typed.fibra"));
    user.settle();
    user.choose("Expression");
    QVERIFY(!user.window().isWindowModified());
    QTest::keyClicks(&user.find<QPlainTextEdit>(), "s = ");
    QVERIFY(user.window().isWindowModified());
    QVERIFY(!user.window().close());
  }

  void tenJobsRunAtOnceAndEachKeepsItsModel() {
    WindowDriver user;
    openCube(user);
    for (int rank = 1; rank <= 10; ++rank) user.startEndlessRun(rank);
    QCOMPARE(jobsIn(user, JobState::Running), 10);
    WindowDriver::waitFor("ten fits", [&] {
      return std::ranges::all_of(user.window().jobs().all(), [](const auto& job) {
        return !job.second.fits || !job.second.fits->get().fits.empty();
      });
    });
    stopAll(user);
    QCOMPARE(user.items().size(), 11U);
    verifyWhole(user);
  }

  void randomActionsLeaveAWholeProject_data() {
    QTest::addColumn<int>("seed");
    const int seeds = 2 * std::max(1, qEnvironmentVariableIntValue("FIBRA_TEST_SEEDS"));
    for (int seed = 1; seed <= seeds; ++seed) QTest::addRow("%d", seed) << seed;
  }
  void randomActionsLeaveAWholeProject() {
    QFETCH(int, seed);
    QTest::failOnWarning(
        QRegularExpression("^(QObject|QPainter|QAbstractItem|QWidget|QLayout|ASSERT)"));
    const Scratch folder;
    writeInputs(folder);
    WindowDriver user;
    RandomUser random(user, QString::fromStdU16String(folder.path().u16string()), seed);
    std::size_t mostItems = 0;
    for (int action = 0; action < 500; ++action) {
      random.act();
      mostItems = std::max(mostItems, user.items().size());
    }
    QCOMPARE_GT(mostItems, 2U);
    while (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget()))
      dialog->reject();
    stopAll(user);
    verifyWhole(user);
  }
};

int main(int argc, char** argv) { return WindowCase::run<RoughUseTest>(argc, argv); }
#include "rough_use_test.moc"
