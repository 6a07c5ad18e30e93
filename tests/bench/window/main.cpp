// Works the real window through a data set, and times how long each step holds up its events.

#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QTabBar>
#include <QTest>
#include <iostream>

#include "../../gui/window_driver.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/gui/panels/item_tabs.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/window/application.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

class TimedUser {
 public:
  TimedUser() {
    QObject::connect(&heartbeat_, &QTimer::timeout, [this] {
      longestPause_ = std::max(longestPause_, std::exchange(sinceBeat_, {}).seconds());
    });
    heartbeat_.setTimerType(Qt::PreciseTimer);
    heartbeat_.start(1);
    std::cout << "| Step | Done after, s | Longest pause, ms |\n| --- | --- | --- |\n";
  }

  void lookAt(const std::filesystem::path& file) {
    step("Open", [&] { user_.open(file); });
    step("Zoom in", [&] { user_.choose("Zoom In"); });
    step("Reset the view", [&] { user_.choose("Reset View"); });
    step("Show another mode", [&] { pickNext("down"); });
    visitTabs("Data");
    step("Open Slice", [&] { user_.choose("Slice"); }, false);
    step("List another mode", [&] { user_.find<QComboBox>("mode").setCurrentIndex(2); }, false);
    step("Search its labels", [&] { user_.type("search", "1"); }, false);
    step("Tick them", [&] { tickAllShown(); }, false);
    step("Slice", [&] { user_.click("Apply"); });
    step("Undo it", [&] { user_.choose("Undo"); });
  }

  void fit() {
    user_.selectItem(qt(user_.items().front().name));
    step("Decompose until the first fit", [&] { user_.startEndlessRun(16); }, false);
    step("Stop", [&] { user_.choose("Stop All Jobs"); });
    visitTabs("Model");
  }

  void saveAndLeave(const std::filesystem::path& file) {
    user_.choose("Save As");
    QTest::qWait(500);
    step("Save", [&] { user_.pickFile(file); });
    step("Start a new project", [&] { user_.choose("New Project"); });
  }

 private:
  /// A step that leaves a job or a dialog open does not settle.
  void step(const std::string& name, const std::function<void()>& action, bool settles = true) {
    longestPause_ = 0;
    sinceBeat_ = {};
    const Stopwatch watch;
    action();
    if (settles) user_.settle();
    const double seconds = watch.seconds();
    QTest::qWait(300);  // For the painting that follows.
    std::cout << formatted("| {} | {:.2f} | {:.0f} |\n", name, seconds, 1000 * longestPause_)
              << std::flush;
  }

  void visitTabs(const std::string& item) {
    const QTabBar& tabs = *user_.find<ItemTabs>().findChild<QTabBar*>();
    for (int k = 1; k <= tabs.count(); ++k) {
      const QString name = tabs.tabText(k % tabs.count());
      step(item + ": " + name.toStdString(), [&] { user_.openTab(name); });
    }
  }

  void pickNext(const QString& name) {
    auto& list = user_.find<QComboBox>(name);
    user_.pick(name, list.itemText((list.currentIndex() + 1) % list.count()));
  }

  void tickAllShown() {
    user_.pick("how", "The ticked labels");
    user_.click("Tick all shown");
  }

  WindowDriver user_;
  QTimer heartbeat_;
  Stopwatch sinceBeat_;
  double longestPause_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  const bool painted = argc == 3 && std::string_view(argv[2]) == "--without-opengl";
  if (argc != 2 && !painted)
    throw Error("Usage: fibra-bench-window FILE [--without-opengl], for data of 3 or more modes.");
  prepareApplication();
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  const Scratch scratch;
  keepUserFilesIn(QString::fromStdU16String(scratch.path("settings").u16string()));
  preferOpenGl(!painted);
  TimedUser user;
  user.lookAt(argv[1]);
  user.fit();
  user.saveAndLeave(scratch.path("saved.fibra"));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
