#include <QTest>
#include <fstream>

#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;
namespace fs = std::filesystem;

/// The window loses nothing to a file, and gives nothing away in one.
class FilesWindowTest : public WindowCase {
  Q_OBJECT

 private slots:
  void unknownCellsBecomeZerosOnlyIfTheUserSaysSo() {
    WindowDriver user;
    user.open(scratch().write("gap.txt", "tensor\n1\n2\nnan 5\n"));
    user.click("Export…");
    user.pickFile(scratch().path("zeros.tns"));
    VERIFY_CONTAINS(user.message().toStdString(), "no unknown cells");
    QVERIFY(!fs::exists(scratch().path("zeros.tns")));
    user.click("Write as Zeros");
    QTRY_VERIFY(fs::exists(scratch().path("zeros.tns")));
    user.settle();
  }

  void anExportSparesTheLabelsOfAnInput() {
    const fs::path labels = scratch().write("own.tns.mode-1-x.map", "a\nb\n");
    WindowDriver user;
    user.open(scratch().write("own.tns.gz", "1 3\n2 5\n"));
    user.click("Export…");
    user.pickFile(scratch().path("own.tns"));
    VERIFY_CONTAINS(user.message().toStdString(), "which is an input");
    user.click("OK");
    QVERIFY(!fs::exists(scratch().path("own.tns")));
    QCOMPARE(contentsOf(labels), "a\nb\n");
  }

  void aFileThatHasMovedIsAskedFor() {
    WindowDriver user;
    user.open(scratch().write("here.tns", "1 1 3\n"));
    fs::rename(scratch().path("here.tns"), scratch().path("there.tns"));
    user.click("Read Again…");
    user.click("Locate…");
    user.pickFile(scratch().path("there.tns"));
    user.click("Open");
    user.settle();
    QCOMPARE(user.items().size(), 2U);
    QVERIFY(user.items()[0].recipe.input.ends_with("there.tns"));
  }

  void newWorkIsSavedFromAProjectThatWasOverwritten() {
    const fs::path path = scratch().path("overwritten.fibra");
    for (const char* name : {"random:2x2", "random:3x3"})
      exportItem(loadInput(name, Wanted::Data), path);
    WindowDriver user;
    user.open(path);
    user.open(scratch().write("new.tns", "1 1 3\n"));
    std::ofstream(path) << "something else";
    user.choose("Save As");
    user.pickFile(scratch().path("kept.fibra"));
    VERIFY_CONTAINS(user.message().toStdString(), "\"random:3x3\" cannot be read");
    user.click("OK");
    QCOMPARE(textOf(*openProject(scratch().path("kept.fibra")).project.items().at(2).tensor()),
             "1x1: 1 1 3");
  }

  void aReportHasNoFolderOfTheComputer() {
    WindowDriver user;
    user.open(scratch().write("small.tns", "1 1 3\n2 1 1\n2 2 4\n"));
    user.decompose(1);
    user.choose("Export Report");
    user.pickFile(scratch().path("small.html"));
    user.settle();
    const std::string report = contentsOf(scratch().path("small.html"));
    VERIFY_CONTAINS(report, "fibra-cli cp ./small.tns");
    QCOMPARE(report.find(scratch().path("small.tns").parent_path().filename().string()),
             std::string::npos);
  }
};

int main(int argc, char** argv) { return WindowCase::run<FilesWindowTest>(argc, argv); }

#include "files_window_test.moc"
