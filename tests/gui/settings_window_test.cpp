#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QFileOpenEvent>
#include <QLabel>
#include <QLineEdit>
#include <QOpenGLWidget>
#include <QPlainTextEdit>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <QTest>
#include <atomic>

#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/window/application.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

void prefer(const WindowDriver& user, const QString& device, const QString& threads,
            const QString& memory) {
  user.choose("Preferences");
  user.pick("device", device);
  user.find<QLineEdit>("threads").setText(threads);
  user.find<QLineEdit>("memory-limit").setText(memory);
  user.click("OK");
}

/// "cpu 1 536870912", with a dash for what is not set.
std::string computingOf(const Item& result) {
  const auto number = [&](const char* name) {
    const auto value = argument<std::int64_t>(result.recipe.arguments, name);
    return value ? std::to_string(*value) : "-";
  };
  return argument<std::string>(result.recipe.arguments, "device").value_or("-") + ' ' +
         number("threads") + ' ' + number("memory-limit");
}

void waitForDevice(const WindowDriver& user, const QString& text) {
  WindowDriver::waitFor(text, [&] {
    return user.find<QStatusBar>().findChild<QLabel*>("device")->text().contains(text);
  });
}

void drag(const QSplitter& splitter, int number, QPoint by) {
  QSplitterHandle* handle = splitter.handle(number);
  const QPoint from = handle->rect().center();
  QTest::mousePress(handle, Qt::LeftButton, {}, from);
  QTest::mouseMove(handle, from + by);
  QTest::mouseRelease(handle, Qt::LeftButton, {}, from);
}

/// The widths of the left and right panels, and the height of the bottom one.
QList<int> panelSizes(const WindowDriver& user) {
  const QList<int> columns = user.find<QSplitter>("columns").sizes();
  return {columns[0], columns[2], user.find<QSplitter>("middle").sizes()[1]};
}

}  // namespace

class SettingsWindowTest : public WindowCase {
  Q_OBJECT

  std::filesystem::path matrix() const {
    return scratch().write("A.tns", "1 1 1.5\n2 3 -50\n3 2 2\n4 3 7\n4 1 3\n");
  }

 private slots:
  void cleanup() { QSettings().clear(); }

  void preferencesAreTheDefaultsOfEveryKindOfJob() {
    prefer(WindowDriver(), "CPU", "1", "512M");
    WindowDriver user;
    waitForDevice(user, "1 thread");
    waitForDevice(user, "as set in Preferences");
    user.open(matrix());
    user.decompose(2);
    user.click("Find the Rank…");
    user.type("highest", "2");
    user.click("Decompose");
    user.settle();
    user.click("Decompose…");
    user.pick("method", "Tucker");
    user.click("Decompose");
    user.settle();
    user.click("Multiply…");
    user.click("Multiply");
    user.settle();
    user.click("Expression…");
    user.find<QPlainTextEdit>("expression").setPlainText("y[i] = A[i,j]");
    user.click("Run");
    WindowDriver::waitFor("the results", [&] { return user.items().size() == 6; });
    for (std::size_t k = 1; k < 6; ++k) QCOMPARE(computingOf(user.items()[k]), "cpu 1 536870912");

    prefer(user, "Automatic", "", "1G");
    user.click("Run");
    WindowDriver::waitFor("another result", [&] { return user.items().size() == 7; });
    QCOMPARE(computingOf(user.items()[6]), "auto - 1073741824");

    prefer(user, "Automatic", "1", "");
    user.open(scratch().write("t.csv", "city,fruit\nOslo,fig\nRome,plum\nOslo,plum\nRome,fig\n"));
    user.click("Import");
    user.settle();
    QCOMPARE(computingOf(user.items().at(7)), "- 1 -");
  }

  void theNextWindowDrawsWithOrWithoutOpenGlAsPreferred() {
    for (const bool wanted : {false, true}) {
      {
        const WindowDriver user;
        user.choose("Preferences");
        user.pick("plots", wanted ? "With OpenGL" : "Without OpenGL");
        user.click("OK");
      }
      WindowDriver user;
      user.open(matrix());
      QCOMPARE(user.window().findChild<QOpenGLWidget*>() != nullptr, wanted);
      QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    }
  }

  void runAgainKeepsItsRecipe() {
    WindowDriver user;
    user.open(matrix());
    user.decompose(2);
    prefer(user, "CPU", "1", "512M");
    user.click("Run Again…");
    user.click("Decompose");
    user.settle();
    QCOMPARE(computingOf(user.items().at(2)), "auto - -");
  }

  void aPreferredGpuIsUsedWhileItIsThereAndPassedOverOnceItIsGone() {
    storePreferences({{"device", "gpu"}});
    {
      // The processor stands in for the GPU.
      const WindowDriver user(
          std::make_shared<const Devices>(makeCpuBackend(), [] { return makeCpuBackend(); }));
      waitForDevice(user, "as set in Preferences");
      QVERIFY(preferredArguments().at("device") == Value("gpu"));
    }
    WindowDriver user;
    waitForDevice(user, "Preferences ask for a GPU, but: none in this test");
    user.open(matrix());
    user.decompose(2);
    QCOMPARE(computingOf(user.items().at(1)), "auto - -");
    QVERIFY(storedPreferences().at("device") == Value("gpu"));
  }

  void preferringTheCpuLeavesTheGpuUntouched() {
    storePreferences({{"device", "cpu"}});
    std::atomic<bool> opened = false;
    WindowDriver user(std::make_shared<const Devices>(makeCpuBackend(), [&]() -> BackendPtr {
      opened = true;
      throw Error("none in this test");
    }));
    user.open(matrix());
    user.decompose(2);
    QVERIFY(!opened);
    prefer(user, "Automatic", "", "");
    waitForDevice(user, "none in this test");
  }

  void theDialogRefusesNonsenseAndSetsTheTheme() {
    WindowDriver user;
    user.choose("Preferences");
    user.type("memory-limit", "lots");
    user.waitForText("parameters", "a size such as 512M");
    user.pick("theme", "Dark");
    user.click("Cancel");
    QVERIFY(storedPreferences().empty());
    QCOMPARE(themeChoice(), ThemeChoice::Light);

    user.choose("Preferences");
    user.pick("theme", "Dark");
    user.click("OK");
    QCOMPARE(themeChoice(), ThemeChoice::Dark);
    QCOMPARE(QApplication::palette().base().color(), Theme::of(true).page);
  }

  void theLayoutComesBackUntilItIsReset() {
    QList<int> usual;
    QList<int> moved;
    QSize size;
    {
      WindowDriver user;
      user.open(matrix());
      usual = panelSizes(user);
      drag(user.find<QSplitter>("columns"), 1, {40, 0});
      drag(user.find<QSplitter>("columns"), 2, {-30, 0});
      drag(user.find<QSplitter>("middle"), 1, {0, -50});
      moved = panelSizes(user);
      for (int k = 0; k < 3; ++k) QCOMPARE_GT(moved[k], usual[k] + 20);
      user.openTab("Profile");
      drag(user.find<QSplitter>("middle"), 1, {0, 20});
      size = user.window().screen()->availableSize().boundedTo({1240, 740}) - QSize(60, 80);
      user.window().resize(size);
      QTRY_COMPARE(user.window().size(), size);
      user.choose("Undo");
      QVERIFY(user.window().close());
    }
    QCOMPARE(MainWindow(cpuOnly()).size(), size);
    {
      WindowDriver user;
      user.open(matrix());
      QCOMPARE(panelSizes(user), moved);
      user.choose("Reset Layout");
      QTRY_COMPARE(panelSizes(user), usual);
    }
    WindowDriver user;
    user.open(matrix());
    QCOMPARE(panelSizes(user), usual);
  }

  void aWindowFromALargerScreenFitsThisOne() {
    const QRect screen = QApplication::primaryScreen()->availableGeometry();
    QWidget large;
    large.setGeometry(screen.width() * 3, screen.height() * 2, screen.width() * 2, 9000);
    QSettings().setValue("layout/geometry", large.saveGeometry());
    QVERIFY(screen.contains(MainWindow(cpuOnly()).geometry()));
  }

  void damagedSettingsGiveWayToTheUsual() {
    QSettings settings;
    for (const char* key : {"layout/geometry", "layout/rows", "computing/device", "lastFolder",
                            "computing/threads", "computing/memory-limit", "theme"})
      settings.setValue(key, "-7 ?");
    settings.setValue("layout/columns", QStringList{"90000", "5", "5"});
    settings.setValue("recentFiles", QStringList{"", ""});
    WindowDriver user;
    QVERIFY(recentFiles().isEmpty());
    user.open(matrix());
    QCOMPARE(panelSizes(user), (QList{232, 256, 112}));
    user.decompose(2);
    QCOMPARE(computingOf(user.items().at(1)), "auto - -");
  }

  void theLastFolderAndTheRecentFilesComeBack() {
    {
      WindowDriver user;
      user.choose("Open");
      user.pickFile(matrix());
      user.settle();
    }
    WindowDriver user;
    user.choose("Open");
    QVERIFY(std::filesystem::equivalent(user.find<QFileDialog>().directory().filesystemPath(),
                                        scratch().path()));
    user.click("Cancel");
    user.choose(QDir::toNativeSeparators(recentFiles().at(0)));
    user.settle();
    QCOMPARE(user.items().at(0).name, "A");
    user.choose("Clear the List");
    QVERIFY(recentFiles().isEmpty());
  }

  void aFileThatTheSystemHandsOverIsOpened() {
    WindowDriver user;
    QFileOpenEvent event(QString::fromStdU16String(matrix().u16string()));
    QApplication::sendEvent(qApp, &event);
    user.settle();
    QCOMPARE(user.items().at(0).name, "A");
  }

  void aProposedFileNameSuitsEverySystem() {
    Project project;
    project.add(makeDataItem("a:b/c?", tensorOf({2}, {{1, 1}})));
    saveProject(project, scratch().path("odd.fibra"));
    WindowDriver user;
    user.open(scratch().path("odd.fibra"));
    user.click("Export…");
    QCOMPARE(user.find<QLineEdit>("fileNameEdit").text(), "a-b-c-.tns");
  }
};

int main(int argc, char** argv) { return WindowCase::run<SettingsWindowTest>(argc, argv); }

#include "settings_window_test.moc"
