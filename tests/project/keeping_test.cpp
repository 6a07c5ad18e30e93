#include <QTest>
#include <fstream>

#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/project/manifest.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/project/source_paths.hpp"
#include "fibra/testing/support.hpp"

using namespace fibra;
using namespace fibra::testing;
namespace fs = std::filesystem;

namespace {

Item number(const std::string& name, double value) {
  return makeDataItem(name, tensorOf({2}, {{1, value}}));
}

std::string fixture() { return contentsOf(QFINDTESTDATA("version-5.fibra").toStdString()); }

std::string withZeros(std::string bytes, std::size_t first, std::size_t count) {
  std::fill_n(&bytes[first], std::min(count, bytes.size() - first), '\0');
  return bytes;
}

bool isReadable(const Item& item) {
  return errorOf([&] { item.tensor(); }) == "(no error)";
}

}  // namespace

/// What a project keeps when its file is damaged, overwritten or moved.
class KeepingTest : public QObject {
  Q_OBJECT

 private slots:
  void aDamagedDescriptorIsMadeAnew() {
    const Scratch scratch;
    const fs::path path = scratch.write("p.fibra", withZeros(fixture(), 4096, 512));
    exportItem(number("new", 7), path);
    const Project project = openProject(path).project;
    QCOMPARE(project.items().size(), 4U);
    QCOMPARE(textOf(*project.items()[2].tensor()), "2x2: 1 1 6; 2 2 6");
    QCOMPARE(textOf(*project.items()[3].tensor()), "2: 1 7");
  }

  void newWorkIsAddedWhereverTheDamageLies() {
    const std::string good = fixture();
    int named = 0;
    for (std::size_t first = 0; first < good.size(); first += 256) {
      const Scratch scratch;
      const std::string damaged = withZeros(good, first, 512);
      const fs::path path = scratch.write("p.fibra", damaged);
      Project before;
      if (errorOf([&] { before = openProject(path).project; }) != "(no error)") continue;
      const std::vector<std::string> warnings = exportItem(number("new", 7), path);
      const Project after = openProject(path).project;
      QCOMPARE(textOf(*after.findByName("new")->tensor()), "2: 1 7");
      const fs::path kept = scratch.path("p-damaged.fibra");
      if (!warnings.empty()) {
        ++named;
        VERIFY_CONTAINS(warnings.front(), "\" cannot be read");
        VERIFY_CONTAINS(warnings.back(), "p-damaged.fibra");
        QVERIFY(contentsOf(kept) == damaged);
        QVERIFY(exportItem(number("newer", 8), path).empty());
      }
      for (const Item& item : before.items())
        QVERIFY(!isReadable(item) || isReadable(*after.find(item.id)) || fs::exists(kept));
    }
    QCOMPARE_GT(named, 10);
  }

  void aProjectOverwrittenInPlaceGivesNoOtherValues() {
    const Scratch scratch;
    const fs::path path = scratch.path("p.fibra");
    exportItem(number("x", 1), path);
    exportItem(number("x", 2), scratch.path("backup.fibra"));
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
    OpenedProject opened = openProject(path);
    std::ofstream(path, std::ios::binary) << contentsOf(scratch.path("backup.fibra"));
    VERIFY_CONTAINS(errorOf([&] { opened.project.items()[0].tensor(); }),
                    "has been overwritten since it was opened, so \"x\" cannot be read");

    opened.project.add(number("new", 3));
    QVERIFY_THROWS_EXCEPTION(ChangedOnDisk, saveProject(opened.project, path, opened.stamp));
    VERIFY_CONTAINS(saveProject(opened.project, scratch.path("q.fibra")).warnings.at(0), "\"x\"");
    const Project saved = openProject(scratch.path("q.fibra")).project;
    QVERIFY(!isReadable(saved.items()[0]));
    QCOMPARE(textOf(*saved.items()[1].tensor()), "2: 1 3");
  }

  void pathsMoveWithTheProjectAndTellNothingOfTheComputer() {
    const Scratch scratch;
    fs::create_directories(scratch.path("secret/data"));
    scratch.write("secret/data/mode-1-x.map", "too few\n");
    Item item = readItem(scratch.write("secret/data/a.tns", "2 5\n"));
    VERIFY_CONTAINS(item.warnings.at(0), "secret");
    const std::string table = scratch.path("secret/t.csv").string();
    item.recipe.lists["table"] = {table};
    item.recipe.arguments["hostfile"] = scratch.path("secret/hosts").string();
    item.record.table = TableRun{{{table}}, 1, {{"empty", 1, table + ", line 2"}}, ""};
    exportItem(item, scratch.path("secret/p.fibra"));

    fs::rename(scratch.path("secret"), scratch.path("moved"));
    const Project project = openProject(scratch.path("moved/p.fibra")).project;
    QCOMPARE(printManifest(project).find("secret"), std::string::npos);
    const fs::path folder = fs::canonical(scratch.path("moved"));
    QVERIFY(sourcesOf(project.items()[0]) == (std::vector{folder / "data/a.tns", folder / "hosts",
                                                          folder / "t.csv", folder / "t.csv"}));
  }

  void pointingToOneMovedFileFindsItsNeighbours() {
    const Scratch scratch;
    Item item;
    for (const char* name : {"old/a.csv", "old/b.csv", "old/c.csv"})
      item.recipe.lists["table"].push_back(scratch.path(name).string());
    scratch.write("b.csv", "");
    followMove(item, scratch.path("old/a.csv"), scratch.write("renamed.csv", ""));
    QVERIFY(sourcesOf(item) == (std::vector{scratch.path("renamed.csv"), scratch.path("b.csv"),
                                            scratch.path("old/c.csv")}));
  }
};

QTEST_APPLESS_MAIN(KeepingTest)
#include "keeping_test.moc"
