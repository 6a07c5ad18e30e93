#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QTest>

#include "window_case.hpp"
#include "window_driver.hpp"

using namespace fibra;
using namespace fibra::gui;
using namespace fibra::testing;

namespace {

/// Returns the dialog's verdict once it holds `part`.
std::string verdictWith(const WindowDriver& user, const QString& part) {
  const auto& verdict = user.find<QLabel>("verdict");
  WindowDriver::waitFor("the verdict " + part, [&] { return verdict.text().contains(part); });
  return verdict.text().toStdString();
}

}  // namespace

class MultiplyWindowTest : public WindowCase {
  Q_OBJECT

  std::filesystem::path matrixFile() const {
    return scratch().write(
        "a.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 1\n1 3 2\n2 3 5\n");
  }

 private slots:
  void theDefaultsGiveAResultWithViewsFactsAndACommand() {
    WindowDriver user;
    user.open(matrixFile());
    user.click("Multiply…");
    VERIFY_CONTAINS(verdictWith(user, "Result: 2 × 32, dense, with 64 entries"), "Kernel: SpMM");
    user.click("Multiply");
    user.settle();
    const Item result = user.items().at(1);
    QCOMPARE(result.parent, user.items()[0].id);
    VERIFY_CONTAINS(user.labelsIn("side").join('|').toStdString(),
                    "A|a|B|random:3x32:1|Kernel|SpMM");
    for (const char* tab : {"Pattern", "Modes"}) {
      user.openTab(tab);
      QCOMPARE_GT(user.agreementWithDescription(), 0.95);
    }
    user.click("Copy as Command");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), "a.mtx random:3x32:1");

    user.click("Export…");
    user.pickFile(scratch().path("dense"));
    user.settle();
    user.open(scratch().path("dense.npy"));
    QCOMPARE(textOf(*user.items().at(2).tensor()), textOf(*result.tensor()));

    user.selectItem(qt(result.name));
    user.click("Export…");
    user.pickFile(scratch().path("product.fibra"));
    user.settle();
    const Project exported = openProject(scratch().path("product.fibra")).project;
    QCOMPARE(callOf(exported.items().back(), exported).inputs.size(), 2U);
  }

  void aMismatchIsExplainedUntilATransposeMendsIt() {
    WindowDriver user;
    user.open(matrixFile());
    user.click("Multiply…");
    user.find<QComboBox>("operand 2").setCurrentText("a (2 × 3)");
    const auto& verdict = user.find<QLabel>("verdict");
    QTRY_COMPARE(verdict.property("role").toString(), "warning");
    VERIFY_CONTAINS(verdict.text().toStdString(), "2 × 3");
    QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Return);
    QCOMPARE(user.window().jobs().all().size(), 1U);

    user.find<QCheckBox>("transpose-b").click();
    VERIFY_CONTAINS(verdictWith(user, "Result: 2 × 2"), "SpGEMM");
    user.click("Multiply");
    user.settle();
    QCOMPARE(textOf(*user.items().at(1).tensor()), "2x2: 1 1 5; 1 2 10; 2 1 10; 2 2 25");

    user.click("Run Again…");
    user.click("Multiply");
    user.settle();
    QVERIFY(user.items().at(2).recipe == user.items()[1].recipe);
  }

  void aResultThatCannotFitIsRefusedInTheDialog() {
    WindowDriver user;
    user.open(scratch().write("tall.tns", "4000000000 2 1\n"));
    user.click("Multiply…");
    user.type("width", "1000000");
    verdictWith(user, "PiB");
    QCOMPARE(user.find<QLabel>("verdict").property("role").toString(), "warning");
  }

  void aTensorIsMultipliedAlongANamedModeAndTheResultDecomposed() {
    WindowDriver user;
    user.click("Try the sample");
    user.click("Multiply…");
    auto& mode = user.find<QComboBox>("mode");
    QTRY_COMPARE(mode.currentText(), "carrier (16)");
    mode.setCurrentText("date (365)");
    user.type("width", "2");
    verdictWith(user, "Result: 2 × 24 × 3 × 105 × 16");
    user.click("Multiply");
    user.settle();
    QCOMPARE(user.items().at(1).tensor()->modes()[2].label(1), "JFK");

    user.decompose(2);
    QCOMPARE(user.items().at(2).parent, user.items()[1].id);
    user.selectItem("CP, rank 2");
    QCOMPARE(user.plot().accessibleName(), "Components plot");
  }

  void aSampledProductKeepsThePatternOfItsMatrix() {
    WindowDriver user;
    user.open(matrixFile());
    user.choose("Multiply");
    user.find<QComboBox>("product").setCurrentIndex(1);
    user.type("width", "5");
    VERIFY_CONTAINS(verdictWith(user, "Result: 2 × 3, sparse, with 3 entries"), "SDDMM");
    QCOMPARE(user.namesAlongTheTabKey().filter("Operand").join(' '),
             "Operand S Operand X Operand Y");
    user.click("Multiply");
    user.settle();
    QVERIFY(std::ranges::equal(user.items().at(1).tensor()->indices(1), std::array{0U, 2U, 2U}));
    user.click("Copy as Command");
    VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(),
                    "a.mtx random:2x5:1 random:3x5:2");
  }
};

int main(int argc, char** argv) { return WindowCase::run<MultiplyWindowTest>(argc, argv); }

#include "multiply_window_test.moc"
