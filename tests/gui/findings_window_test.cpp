#include <QDate>
#include <QRegularExpression>
#include <QTest>

#include "fibra/base/formatted.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/project/project_file.hpp"
#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

/// Twelve weeks, in which the north sells in the morning and the south at night. 5 March is quiet.
std::string salesCsv(int firstDay) {
  std::string csv = "day,shop,hour,n\n";
  for (int day = firstDay; day < firstDay + 84; ++day) {
    const std::string date = QDate(2024, 1, 1).addDays(day).toString(Qt::ISODate).toStdString();
    for (int cell = 0; cell < 40; ++cell) {
      const int shop = cell / 4;
      const int usual = (shop < 5) == (cell % 4 < 2) ? 40 + shop + day * (shop < 5 ? 3 : 7) % 5 : 0;
      csv += formatted("{},s{},{},{}\n", date, shop, 6 * (cell % 4),
                       day % 84 == 64 ? usual / 4 : usual);
    }
  }
  return csv;
}

void waitForLabel(const WindowDriver& user, const QString& text) {
  WindowDriver::waitFor(text, [&] {
    return std::ranges::any_of(user.plot().figure().drawing.marks, [&](const Mark& mark) {
      return std::holds_alternative<Label>(mark) && std::get<Label>(mark).text.contains(text);
    });
  });
}

}  // namespace

class FindingsWindowTest : public WindowCase {
  Q_OBJECT

  void fitSales(WindowDriver& user) const {
    Project project;
    for (const int firstDay : {0, 84}) {
      const auto file =
          scratch().write(firstDay == 0 ? "sales.csv" : "later.csv", salesCsv(firstDay));
      project.add(runImport({{file}, {{"day"}, {"shop"}, {"hour"}}, {}, {{"value", "n"}}}));
    }
    saveProject(project, scratch().path("sales.fibra"));
    user.open(scratch().path("sales.fibra"));
    user.selectItem("sales");
    user.decompose(2);
  }

  static void apply(const WindowDriver& user) {
    user.click("Apply");
    user.settle();
  }

 private slots:
  void attributesAreJoinedAfterTheFitNameTheComponentsAndAreKept() {
    std::string shops = "name,region\n";
    for (int shop = 0; shop < 9; ++shop)
      shops += formatted("s{},{}\n", shop, shop < 5 ? "north" : "south");
    WindowDriver user;
    fitSales(user);
    user.choose("Add Attributes");
    user.pick("mode", "shop");
    user.type("table", qt(scratch().write("shops.csv", shops).string()));
    user.waitForText("parameters", "region: 2 groups, unknown for 1 label");
    apply(user);
    waitForLabel(user, "highest: north");
    user.click("Name them after their groups");
    QCOMPARE(user.items()[2].annotations.componentNames,
             (std::vector<std::string>{"south", "north"}));
    user.openTab("Components");
    user.pick("attribute", "Colour: region");
    waitForLabel(user, "shop, by region");
    user.choose("Validate by Halves");
    apply(user);
    waitForLabel(user, "The model is validated");
    user.choose("Resample for Bands");
    apply(user);

    user.choose("Save");
    user.settle();
    const Project saved = openProject(scratch().path("sales.fibra")).project;
    QCOMPARE(saved.items()[0].attributes()[1].at(0)->text(5), "south");
    QCOMPARE(saved.items()[2].validation()->halves, user.items()[2].validation()->halves);
    QCOMPARE(saved.items()[2].validation()->band, user.items()[2].validation()->band);
    for (int step = 0; step < 4; ++step) user.choose("Undo");
    QVERIFY(!user.items()[0].annotations.attributes && !user.items()[2].annotations.validation);
  }

  void anAppliedModelsDaysAreJudgedAgainstTheOriginals() {
    WindowDriver user;
    fitSales(user);
    user.openTab("Unusual");
    waitForLabel(user, "5 Mar 2024");
    waitForLabel(user, "of the usual for its weekday");
    user.choose("Apply to Other Data");
    user.click("Decompose");
    user.settle();
    user.openTab("Unusual");
    waitForLabel(user, "28 May 2024");
  }

  void aFigureHasItsSizeItsTitlesAndItsParts() {
    WindowDriver user;
    fitSales(user);
    user.click("Export Figure…");
    user.click("Advanced");
    user.type("width", "90");
    user.type("height", "50");
    user.type("title", "Sales <2024>");
    user.type("rename", "shops = Branch");
    user.waitForText("parameters", "no text “shops”");
    user.type("rename", "shop = Branch");
    user.type("leave-out", "hour, 2, notes");
    user.waitForText("parameters", "90 × 50 mm.");
    user.click("Save…");
    user.pickFile(scratch().path("figure.svg"));
    user.settle();
    const QString svg = qt(contentsOf(scratch().path("figure.svg")));
    for (const char* text : {R"(<svg width="90mm" height="50mm")", ">Sales &lt;2024&gt;<",
                             ">Branch<", ">Component 1<", ">0<"})
      QVERIFY2(svg.contains(text), text);
    QVERIFY(!svg.contains(QRegularExpression(">hour<|>Component 2<|of weight")));
  }
};

int main(int argc, char** argv) { return WindowCase::run<FindingsWindowTest>(argc, argv); }

#include "findings_window_test.moc"
