#include <QDirIterator>
#include <QLabel>
#include <QListWidget>
#include <QMessageBox>
#include <QTest>

#include "fibra/gui/session/autosave.hpp"
#include "fibra/gui/window/application.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

constexpr const char* kStored = "2x2: 1 1 0.5; 2 2 3";
constexpr const char* kAdded = "2x3: 1 1 1; 2 3 5";

QStringList autosaveFiles(const QString& pattern = "*") {
  QStringList paths;
  QDirIterator files(autosaveRoot(), {pattern}, QDir::Files | QDir::Hidden,
                     QDirIterator::Subdirectories);
  while (files.hasNext()) paths << files.next();
  return paths;
}

void waitForAutosave(const WindowDriver& user) {
  WindowDriver::waitFor(
      "an autosave", [&] { return user.find<QLabel>("autosave").text().contains("autosaved at"); });
}

void waitForNoAutosave() {
  WindowDriver::waitFor("the autosave to go", [] { return autosaveFiles().isEmpty(); });
}

void recover(const WindowDriver& user) {
  user.choose("Recover Unsaved Work");
  user.click("Recover");
  user.settle();
}

void overwrite(const QString& path, const QByteArray& bytes) {
  QFile file(path);
  if (!file.open(QIODevice::WriteOnly)) throw Error("Cannot write " + path.toStdString());
  file.write(bytes);
}

Project projectWith(const std::string& name) {
  Project project;
  project.add(makeDataItem(name, tensorOf({2, 2}, {{1, 1, 0.5}, {2, 2, 3}})));
  return project;
}

}  // namespace

/// A window that is destroyed without being closed leaves what a crash would.
class RecoveryWindowTest : public WindowCase {
  Q_OBJECT

  fs::path dataFile() const { return scratch().write("added.tns", "1 1 1\n2 3 5\n"); }
  fs::path original() const { return scratch().path() / u8"Zürich 東京.fibra"; }

  /// The project's first item is never shown, and so is still in its file.
  void crashWithChangesToAProject() const {
    Project project = projectWith("stored");
    const ItemId shown = project.add(makeDataItem("shown", tensorOf({2}, {{1, 1}})));
    project.viewState = R"({"selected":)" + std::to_string(shown) + '}';
    saveProject(project, original());
    const std::string before = contentsOf(original());
    WindowDriver user;
    user.open(original());
    user.open(dataFile());
    waitForAutosave(user);
    QVERIFY(user.window().document().modified());
    QVERIFY(pathOf(user.window().document().path()) == original());
    QVERIFY(contentsOf(original()) == before);
  }

 private slots:
  void cleanup() {
    QDir(autosaveRoot()).removeRecursively();
    QFile::remove(autosaveRoot());
  }

  void recoveredWorkIsUnsavedAndIsSavedToItsOwnFile() {
    crashWithChangesToAProject();
    WindowDriver user;
    user.window().offerRecovery();
    user.waitForText("recovery", "Zürich 東京.fibra|3 items: stored; shown; added|Autosaved ");
    user.click("Recover");
    user.settle();
    QCOMPARE(user.find<QLabel>("saved").text(), "Unsaved changes");
    QVERIFY(user.window().isWindowModified());
    QCOMPARE(openProject(original()).project.items().size(), 2U);

    user.click("Save");
    user.settle();
    QCOMPARE(user.find<QLabel>("saved").text(), "Saved");
    waitForNoAutosave();
    QCOMPARE(textOf(*user.items().at(0).tensor()), kStored);
    QCOMPARE(textOf(*openProject(original()).project.items().at(2).tensor()), kAdded);
  }

  void recoveryNeedsNothingOfTheOriginal() {
    crashWithChangesToAProject();
    fs::remove(original());
    WindowDriver user;
    recover(user);
    QCOMPARE(textOf(*user.items().at(0).tensor()), kStored);
    QCOMPARE(textOf(*user.items().at(2).tensor()), kAdded);
  }

  void anOriginalThatHasChangedIsOverwrittenOnlyOnRequest() {
    crashWithChangesToAProject();
    saveProject(projectWith("theirs"), original());
    WindowDriver user;
    recover(user);
    QCOMPARE(user.items().at(0).name, "stored");
    user.click("Save");
    VERIFY_CONTAINS(user.message().toStdString(), "changed since");
    QCOMPARE(openProject(original()).project.items().at(0).name, "theirs");
  }

  void puttingItOffOrCrashingAgainLosesNothing() {
    crashWithChangesToAProject();
    {
      WindowDriver user;
      user.window().offerRecovery();
      user.click("Later");
      QVERIFY(user.window().close());
    }
    recover(WindowDriver());
    {
      WindowDriver user;
      recover(user);
      const QStringList before = autosaveFiles("note.json");
      const std::string note = contentsOf(pathOf(before.at(0)));
      user.open(dataFile());
      WindowDriver::waitFor("a new autosave",
                            [&] { return contentsOf(pathOf(before[0])) != note; });
      QCOMPARE(autosaveFiles("note.json"), before);
    }
    WindowDriver user;
    recover(user);
    QCOMPARE(user.items().size(), 4U);
    QCOMPARE(textOf(*user.items()[0].tensor()), kStored);
  }

  void givingUpTheChangesRemovesTheAutosave() {
    WindowDriver user;
    const auto change = [&] {
      user.open(dataFile());
      waitForAutosave(user);
      QCOMPARE(autosaveFiles("*.fibra").size(), 1);
    };
    change();
    user.choose("Undo");
    waitForNoAutosave();
    change();
    user.choose("New Project");
    user.click("Don’t Save");
    waitForNoAutosave();
    change();
    QVERIFY(!user.window().close());
    user.click("Cancel");
    QCOMPARE(autosaveFiles("*.fibra").size(), 1);
    QVERIFY(!user.window().close());
    user.click("Don’t Save");
    waitForNoAutosave();
  }

  void ofSeveralAutosavesOnlyTheChosenOneIsDiscarded() {
    const QDateTime now = QDateTime::currentDateTime();
    AutosaveFolder(autosaveRoot()).write(projectWith("old"), {{}, {}, {"old"}, now.addDays(-2)});
    AutosaveFolder(autosaveRoot()).write(projectWith("<b>new"), {{}, {}, {"<b>new"}, now});
    overwrite(QFileInfo(autosaveFiles("note.json").at(0)).path() + "/.fibra-1.partial", "half");
    WindowDriver user;
    user.window().offerRecovery();
    QCOMPARE(user.find<QListWidget>().count(), 2);
    QVERIFY(user.markupReadIn("<b>").isEmpty());
    user.click("Discard");
    user.click("Recover");
    user.settle();
    QCOMPARE(user.items().at(0).name, "old");
    QCOMPARE(user.find<QLabel>("saved").text(), "Not saved");
    user.click("Save");
    user.pickFile(scratch().path("old.fibra"));
    waitForNoAutosave();
  }

  void recoveringAsksAboutTheWorkThatItWouldReplace() {
    crashWithChangesToAProject();
    WindowDriver user;
    user.open(dataFile());
    waitForAutosave(user);
    recover(user);
    VERIFY_CONTAINS(user.message().toStdString(), "Save the changes");
    user.click("Cancel");
    QCOMPARE(user.items().size(), 1U);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    recover(user);
    user.click("Don’t Save");
    user.settle();
    QCOMPARE(user.items().size(), 3U);
    QTRY_COMPARE_WITH_TIMEOUT(autosaveFiles("*.fibra").size(), 1, kPatienceMilliseconds);
  }

  void aRunningWindowsAutosaveIsLeftAlone() {
    WindowDriver first;
    first.open(dataFile());
    waitForAutosave(first);
    const QStringList files = autosaveFiles();
    {
      WindowDriver second;
      second.choose("Recover Unsaved Work");
      VERIFY_CONTAINS(second.message().toStdString(), "nothing to recover");
      second.click("OK");
      QVERIFY(second.window().close());
    }
    QCOMPARE(autosaveFiles(), files);
  }

  void aDamagedAutosaveIsExplainedAndKeptUntilDiscarded() {
    crashWithChangesToAProject();
    QFile::resize(autosaveFiles("*.fibra").at(0), 900);
    WindowDriver user;
    recover(user);
    VERIFY_CONTAINS(user.message().toStdString(), "“Zürich 東京.fibra” cannot be recovered");
    VERIFY_CONTAINS(user.message().toStdString(), "damaged or cut short");
    user.click("Keep It");
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    recover(user);
    user.click("Discard It");
    waitForNoAutosave();
    QVERIFY(user.items().empty());
  }

  void aDamagedNoteOrLockDoesNotHideTheWork() {
    crashWithChangesToAProject();
    const QString note = autosaveFiles("note.json").at(0);
    overwrite(note, "{\"co");
    overwrite(QFileInfo(note).path() + ".lock", "");
    WindowDriver user;
    recover(user);
    QCOMPARE(user.items().size(), 3U);
  }

  void aStoppedWriteKeepsTheLastCopyAndAHalfOneIsClearedAway() {
    std::stop_source stop;
    stop.request_stop();
    {
      AutosaveFolder whole(autosaveRoot());
      AutosaveFolder half(autosaveRoot());
      whole.write(projectWith("first"), {});
      whole.write(projectWith("second"), {});
      for (AutosaveFolder* folder : {&whole, &half})
        QVERIFY_THROWS_EXCEPTION(Stopped, folder->write(projectWith("x"), {}, {stop.get_token()}));
      overwrite(half.path() + "/.fibra-1.partial", "half");
    }
    QDir(autosaveRoot()).mkdir("not ours");
    const auto found = AutosaveFolder::takeAbandoned(autosaveRoot());
    QCOMPARE(found.size(), 1U);
    QCOMPARE(found[0]->open().items().at(0).name, "second");
    QCOMPARE(autosaveFiles("*fibra*").size(), 1);
    QVERIFY(QDir(autosaveRoot()).exists("not ours"));
  }

  void aFailureIsToldOnceAndTriedAgain() {
    QDir().mkpath(QFileInfo(autosaveRoot()).path());
    overwrite(autosaveRoot(), "a file in the folder's place");
    WindowDriver user;
    auto& status = user.find<QLabel>("autosave");
    user.window().open({QString::fromStdU16String(dataFile().u16string())});
    VERIFY_CONTAINS(user.message().toStdString(), "cannot autosave");
    user.click("OK");
    status.clear();
    WindowDriver::waitFor("a second failure", [&] { return status.text().contains("failed"); });
    for (const auto* box : user.window().findChildren<QMessageBox*>()) QVERIFY(!box->isVisible());

    QFile::remove(autosaveRoot());
    waitForAutosave(user);
    QCOMPARE(textOf(*user.items().at(0).tensor()), kAdded);
  }

  void aLargeOrSlowAutosaveIsFollowedByALongRest() {
    QCOMPARE_LT(restAfterAutosave(2'000'000, 0.05), 1s);
    QCOMPARE(restAfterAutosave(1'000'000'000, 1), 200s);
    QCOMPARE(restAfterAutosave(2'000'000, 5), 50s);
    QCOMPARE(restAfterAutosave(100'000'000'000, 500), 10min);
  }
};

int main(int argc, char** argv) { return WindowCase::run<RecoveryWindowTest>(argc, argv); }

#include "recovery_window_test.moc"
