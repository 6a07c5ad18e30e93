#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QTableView>
#include <QTest>

#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

void start(const WindowDriver& user, const char* key) { user.choose(qt(operationFor(key).title)); }

/// The tensor that the open dialog makes.
std::string applied(const WindowDriver& user) {
  user.waitForText("parameters", "Result: ");
  user.click("Apply");
  user.settle();
  return textOf(*user.items().back().tensor());
}

void tick(const WindowDriver& user, int row) {
  auto& list = user.find<QTableView>("labels");
  list.setCurrentIndex(list.model()->index(row, 0));
  QTest::keyClick(&list, Qt::Key_Space);
}

void pickFilter(const WindowDriver& user, const QString& pattern) {
  auto& filters = user.find<QComboBox>("fileTypeCombo");
  filters.setFocus();
  const int wanted = filters.findText(pattern, Qt::MatchContains);
  if (wanted < 0) throw Error("There is no filter " + pattern.toStdString());
  while (filters.currentIndex() != wanted)
    QTest::keyClick(&filters, filters.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
}

/// A MAT file of version 5 with 2 × 2 arrays, each of which holds its number, two zeros and a NaN.
std::string matFile(const std::vector<std::pair<char, double>>& arrays) {
  std::string bytes = "MATLAB 5.0 MAT-file";
  bytes.resize(124, ' ');
  const auto append = [&](const auto& part) {
    bytes.append(reinterpret_cast<const char*>(part.data()), sizeof part);
  };
  append(std::array<std::int16_t, 2>{0x100, 'M' << 8 | 'I'});
  for (const auto& [name, number] : arrays) {
    // Each element is its type, its size and its data: the class, the shape, the name, the values.
    append(std::array{14, 88, 6, 8, 6, 0, 5, 8, 2, 2, 1, 1, int{name}, 0, 9, 32});
    append(std::array<double, 4>{number, 0, 0, NAN});
  }
  return bytes;
}

}  // namespace

class DataWindowTest : public WindowCase {
  Q_OBJECT

  std::filesystem::path sales() const {
    std::filesystem::create_directories(scratch().path("sales"));
    scratch().write("sales/mode-1-city.map", "Oslo\nRome\nWashington, DC\nYork\n");
    scratch().write("sales/mode-2-fruit.map", "fig\npear\n");
    return scratch().write("sales/sales.tns", "1 1 3\n1 2 1\n3 1 1\n4 2 7\n");
  }

 private slots:
  void eachPreparationMakesAnItemThatIsUndoneAndRedone() {
    WindowDriver user;
    user.open(sales());
    const auto edit = [&](std::string_view key) -> std::string {
      if (key == "slice") {
        user.type("from", "Rome");
        auto& list = user.find<QTableView>("labels");
        list.setCurrentIndex(list.model()->index(2, 0));
        user.click("Use as last");
        return "2x2: 2 1 1";
      }
      if (key == "sum") {
        user.pick("mode", "fruit");
        return "4: 1 4; 3 1; 4 7";
      }
      if (key == "reorder") {
        user.click("Move down");
        return "2x4: 1 1 3; 1 3 1; 2 1 1; 2 4 7";
      }
      if (key == "scale") {
        user.pick("by", "its sum");
        return "4x2: 1 1 0.75; 1 2 0.25; 3 1 1; 4 2 1";
      }
      if (key == "permute") {
        user.pick("by", "Degree");
        return "4x2: 1 1 1; 1 2 3; 2 1 7; 3 2 1";
      }
      if (key == "drop-entry") {
        user.type("cell", "Oslo, pear");
        return "4x2: 1 1 3; 3 1 1; 4 2 7";
      }
      if (key == "unknown") {
        user.type("where", "city = 'York'");
        return "4x2: 1 1 3; 1 2 1; 2 1 0; 2 2 0; 3 1 1; 3 2 0";
      }
      if (key == "log10") {
        user.type("floor", "1");
        return "4x2: 1 1 0.477";
      }
      if (key == "centre") return "4x2: 1 1 2; 1 2 -1; 2 1 -1";
      if (key == "clr") return "4x2: 1 1 0.866";
      if (key == "label") user.type("Name of mode 2", "crop");
      if (key == "drop-empty") return "3x2: 1 1 3; 1 2 1; 2 1 1; 3 2 7";
      if (key == "presence") return "4x2: 1 1 1; 1 2 1; 3 1 1; 4 2 1";
      return key == "log1p" ? "4x2: 1 1 1.386" : "4x2: 1 1 3; 1 2 1; 3 1 1; 4 2 7";
    };
    for (const Operation& step : preparations()) {
      if (step.key == "scatter" || step.key == "subset" || step.key == "split" ||
          step.inputs.back().role == "OTHER")
        continue;  // They need other data.
      user.selectItem("sales");
      const std::size_t before = user.items().size();
      user.choose(qt(step.title));
      const std::string expected = edit(step.key);
      if (!!step.hasChoices()) applied(user);
      user.settle();
      user.choose("Undo");
      QCOMPARE(user.items().size(), before);
      user.choose("Redo");
      user.settle();
      const Item& made = user.items().at(before);
      QCOMPARE(made.parent, user.items()[0].id);
      VERIFY_CONTAINS(textOf(*made.tensor()), expected);
      user.waitForText("side", "HOW IT WAS PREPARED|Step|" + qt(step.title));
      user.click("Copy as Command");
      const QString command = QApplication::clipboard()->text();
      QVERIFY2(command.startsWith("fibra-cli prepare " + qt(step.key)), qPrintable(command));
      QVERIFY2(command.contains("sales.tns"), qPrintable(command));
    }
  }

  void aFolderOfMatricesIsStackedAndCutAndTheStepOpensAgain() {
    std::filesystem::create_directories(scratch().path("eems"));
    scratch().write("eems/a.csv", ",300,310\n300,1,2\n450,3,4\n");
    scratch().write("eems/b.csv", ",300,310\n300,5,6\n450,7,8\n");
    WindowDriver user;
    user.window().open({qt(scratch().path("eems").string())});
    user.waitForText("outline", "From all rows|2 × 2 × 2|8 entries");
    user.click("Import");
    user.settle();
    start(user, "scatter");
    QCOMPARE(applied(user), "2x2x2: 1 2 1 3; 1 2 2 4; 2 2 1 7; 2 2 2 8");
    user.choose("Run Again");
    user.type("width", "5");
    VERIFY_CONTAINS(applied(user), "2x2x2: 1 1 2 2; 1 2 1 3");
    QCOMPARE(user.items().back().name, "eems, scatter cut ±5 nm");
    start(user, "stack");
    VERIFY_CONTAINS(applied(user), "2x2x2x2: ");
  }

  void dataLiesUnderDataUnderDataAndGoesWithIt() {
    WindowDriver user;
    user.open(sales());
    start(user, "slice");
    user.pick("how", "The ticked");
    tick(user, 0);
    tick(user, 2);
    QCOMPARE(applied(user), "2x2: 1 1 3; 1 2 1; 2 1 1");
    start(user, "label");
    user.type("Name of mode 2", "crop");
    user.pick("mode", "fruit");
    user.type("labels", qt(scratch().write("short.txt", "a\nb\nc\n").string()));
    user.waitForText("parameters", "short.txt");
    user.click("Choose…");
    user.pickFile(scratch().write("crops.txt", "rye\noats\n"));
    applied(user);
    start(user, "presence");
    user.settle();
    user.decompose(1);
    QCOMPARE(user.items().at(4).model()->modes[1].name, "crop");
    QCOMPARE(user.items()[4].model()->modes[1].label(1), "oats");

    const auto& tree = user.find<ProjectTree>();
    const auto depthOfSelection = [&] {
      int depth = 0;
      for (QModelIndex at = tree.currentIndex(); at.parent().isValid(); at = at.parent()) ++depth;
      return depth;
    };
    QCOMPARE(depthOfSelection(), 4);
    user.selectItem(qt(user.items()[1].name));
    user.choose("Remove");
    QCOMPARE(user.items().size(), 1U);
    user.choose("Undo");
    user.selectItem("CP, rank 1");
    QCOMPARE(depthOfSelection(), 4);
  }

  void aMillionLabelsCanBeSearchedAndTicked() {
    std::string labels;
    for (int k = 1; k <= 1'000'000; ++k) labels += "user " + std::to_string(k) + '\n';
    std::filesystem::create_directories(scratch().path("users"));
    scratch().write("users/mode-1-user.map", labels);
    WindowDriver user;
    user.open(scratch().write("users/users.tns", "1 1 1\n77777 1 2\n777779 2 3\n1000000 2 4\n"));
    start(user, "slice");
    user.pick("how", "The ticked");
    user.type("search", "R 77777");
    user.click("Tick all shown");
    QCOMPARE(applied(user), "11x2: 1 1 2; 11 2 3");
  }

  void theUserPicksOneOfAFilesArrays() {
    WindowDriver user;
    user.open(scratch().write("two.mat", matFile({{'A', 5}, {'B', 8}})));
    QCOMPARE(user.find<QComboBox>("array").count(), 2);
    user.pick("array", "B");
    user.click("Open");
    user.settle();
    QCOMPARE(user.items().at(0).dataFacts()->statistics.sum, 8);
    user.waitForText("side", "Absent cells are|unknown");

    user.click("Read Again…");
    user.type("array", "?");
    user.click("Open");
    user.pick("array", "A");
    user.click("Open");
    user.settle();
    QCOMPARE(user.items().at(1).dataFacts()->statistics.sum, 5);
  }

  void everyFormatOnOfferIsWrittenUnderItsOwnExtension() {
    WindowDriver user;
    user.open(sales());
    std::filesystem::path archive;
    for (const bool model : {false, true}) {
      if (model) user.decompose(2);
      const auto formats =
          outputFormats(user.items().back().kind(), user.items().back().shape.size());
      QCOMPARE_GE(formats.size(), 5U);
      for (const OutputFormat& format : formats) {
        user.click("Export…");
        // The dialog lists and completes names in the background, so no other file has this stem.
        const std::string stem = "out" + std::to_string(user.window().jobs().all().size()) + "z";
        user.find<QLineEdit>("fileNameEdit").setText(qt(scratch().path(stem + ".x").string()));
        pickFilter(user, ".fibra)");
        pickFilter(user, qt("*" + format.extension + ')'));
        const auto path = scratch().path(stem + format.extension);
        QCOMPARE(pathOf(user.find<QLineEdit>("fileNameEdit").text()).filename(), path.filename());
        if (!model && format.extension == ".npz") archive = path;
        user.pickFile(path);
        user.settle();
        QCOMPARE(user.window().jobs().all().rbegin()->second.state, JobState::Finished);
        QVERIFY2(std::filesystem::exists(path), path.string().c_str());
      }
    }
    user.open(archive);
    QCOMPARE(textOf(*user.items().back().tensor()), textOf(*user.items()[0].tensor()));
  }

  void aModelIsOpenedBesideItsData() {
    const auto model = scratch().path("beside.ktensor");
    double fit = 0;
    {
      WindowDriver user;
      user.open(sales());
      user.decompose(1);
      fit = user.items().at(1).modelFacts()->run->fit;
      exportItem(user.items()[1], model);
    }
    WindowDriver user;
    user.window().open({qt(model.string()), qt(sales().string())});
    user.settle();
    QCOMPARE(user.items().at(1).parent, user.items()[0].id);
    QCOMPARE(user.items()[1].model()->modes[0].label(1), "Rome");
    VERIFY_NEAR(user.items()[1].modelFacts()->fitToData.value(), fit, 1e-9);
    user.waitForText("side", "Fit to the data|" + numberText(fit));

    user.open(sales());
    user.open(model);
    QCOMPARE(user.items().at(3).parent, user.items()[2].id);
    user.open(scratch().write("other.tns", "1 1 1\n3 3 1\n"));
    user.open(model);
    QCOMPARE(user.items().at(5).parent, kNoItem);

    user.selectItem("other");
    user.choose("Open a Model beside This Data");
    user.pickFile(model);
    VERIFY_CONTAINS(user.message().toStdString(), "3 × 3");
    user.click("OK");
    user.selectItem("sales");
    user.choose("Open a Model beside This Data");
    user.pickFile(model);
    user.settle();
    QCOMPARE(user.items().at(6).parent, user.items()[0].id);
  }
};

int main(int argc, char** argv) { return WindowCase::run<DataWindowTest>(argc, argv); }

#include "data_window_test.moc"
