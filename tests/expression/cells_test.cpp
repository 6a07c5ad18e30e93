#include <QTest>

#include "fibra/models/cp_model.hpp"
#include "fibra/testing/labelled.hpp"
#include "fixture.hpp"

using namespace fibra;
using namespace fibra::testing;

/// Which cells meet, and which are known.
class CellsTest : public QObject {
  Q_OBJECT

  /// Without its zeros unless cells are unknown, and the same with and without the optimiser.
  std::string result(const std::string& text) {
    std::array<std::string, 2> found;
    for (const bool optimize : {false, true}) {
      bench_.optimize = optimize;
      const TensorPtr tensor = bench_.run(text).tensor;
      std::string& cells = found.at(optimize ? 1 : 0);
      for (std::size_t e = 0; e < tensor->entryCount(); ++e) {
        if (tensor->values()[e] == 0 && !tensor->absentUnknown()) continue;
        for (std::size_t n = 0; n < tensor->order(); ++n)
          cells += tensor->modes()[n].label(tensor->indices(n)[e]) + ' ';
        cells += QString::number(tensor->values()[e]).toStdString() + "; ";
      }
      cells += tensor->absentUnknown() ? "unknown" : "zero";
    }
    return found[0] == found[1] ? found[0] : found[0] + " as written, but " + found[1];
  }

  std::string refusal(const std::string& text) {
    return errorOf([&] { bench_.run(text); });
  }

  Workbench bench_;

 private slots:
  void initTestCase() {
    bench_.add("Bought", labelledTensor({{"u1"}, {"apple", "pear"}}, {{1, 1, 1}, {1, 2, 10}}));
    const TensorPtr prices = labelledTensor({{"pear", "plum"}, {"s1"}}, {{1, 1, 2}, {2, 1, 300}});
    bench_.add("Price", prices);
    bench_.add("Mean", withAbsentUnknown(prices));
    bench_.add("Twice", labelledTensor({{"pear", "pear", "fig"}}, {{1, 1}}));
    bench_.add("plain", tensorOf({2}, {{1, 1}}));
    const TensorPtr trips = labelledTensor({{"JFK", "LAX"}, {"LAX", "SFO", "JFK"}},
                                           {{1, 1, 1}, {1, 2, 2}, {2, 1, 4}, {2, 3, 8}});
    bench_.add("F", trips);

    const TensorPtr gaps = tensorOf({3, 2}, {{1, 1, 1}, {1, 2, 0}, {2, 2, 7}});
    bench_.add("X", withAbsentUnknown(gaps));
    bench_.add("Y", withAbsentUnknown(tensorOf({3, 2}, {{1, 1, 3}, {2, 1, 5}})));
    bench_.add("Z", withAbsentUnknown(tensorOf({3, 2}, {{3, 1, 3}})));
    // 2 in each cell
    const CpModel model{gaps->modes(), {2}, {Matrix(3, 1, 1), Matrix(2, 1, 1)}};
    bench_.add("M", std::make_shared<const CpModel>(model));
    const Modes turned = labelledTensor({{"LAX", "BOS", "JFK"}, {"JFK", "LAX"}}, {})->modes();
    bench_.add(
        "N", std::make_shared<const CpModel>(CpModel{
                 turned, {1}, {Matrix::holding(3, 1, {1, 2, 3}), Matrix::holding(2, 1, {1, 10})}}));
  }

  void modesAreMatchedByLabel() {
    QCOMPARE(result("C[i,k] = Bought[i,j] * Price[j,k]"), "u1 s1 20; zero");
    QCOMPARE(result("y[j] = Bought[i,j] + Price[j]"), "apple 1; pear 12; plum 300; zero");
    QCOMPARE(result("t = F[i,i]"), "1 4; zero");
    QCOMPARE(result("C[i,k] = F[i,j] * F[j,k]"),
             "JFK LAX 4; JFK JFK 8; LAX LAX 24; LAX SFO 16; LAX JFK 32; zero");
    QCOMPARE(result("d[i] = F[i,j]; y[j] = F[i,j] * d[j]"), "LAX 60; JFK 24; zero");
    QCOMPARE(result("t = F[i,j] * N[i,j]"), "1 78; zero");
    QCOMPARE(result("t = (F[i,j] - N[i,j])^2"), "1 1343; zero");
    VERIFY_CONTAINS(bench_.program("t = Bought[i,j] * Price[j]").warnings.at(0),
                    "Price[j] lacks 1 label of Bought[i,j], such as \"apple\"");
  }

  void labelsThatCannotBeMatchedAreRefused() {
    VERIFY_CONTAINS(refusal("t = Bought[i,j] * F[j,k]"),
                    "column 21: The modes are matched by label, and have none in common");
    VERIFY_CONTAINS(refusal("t = Price[j] * Twice[j]"), "has the label \"pear\" twice");
    for (const char* text :
         {"t = plain[j] * Bought[i,j] * Price[j]", "t = Bought[i,j] * Price[j] * plain[j]"})
      VERIFY_CONTAINS(refusal(text), "plain[j] has none to match by");
  }

  void aQuotedLabelIsSelected() {
    QCOMPARE(result(R"(y[i] = F[i,"LAX"])"), "JFK 1; LAX 4; zero");
    QCOMPARE(result(R"(y[j] = F[“LAX”,j] * 2)"), "LAX 8; JFK 16; zero");
    QCOMPARE(result(R"(t = F["JFK","SFO"] + F["LAX","SFO"] + N["BOS","LAX"])"), "1 22; zero");
    QCOMPARE(result(R"(T[i,j] = F[i,j] + 1; y[i] = T[i,"SFO"])"), "JFK 3; LAX 1; zero");
    QCOMPARE(result(R"(y[i] = X[i,"2"])"), "1 0; 2 7; unknown");
    VERIFY_CONTAINS(refusal(R"(y[i] = F[i,"ORD"])"), "column 12: That mode has no label \"ORD\"");
    VERIFY_CONTAINS(refusal(R"(y[i] = X[i,"3"])"), "Its indices are \"1\" to \"2\"");
    VERIFY_CONTAINS(refusal(R"(t = Twice["pear"])"), "more than one label");
    VERIFY_CONTAINS(refusal(R"(y["LAX"] = F[i,j])"), "only on the right");
  }

  void whatComesOfAnUnknownCellIsUnknown() {
    QCOMPARE(result("R[i,j] = X[i,j] - M[i,j]"), "1 1 -1; 1 2 -2; 2 2 5; unknown");
    QCOMPARE(result("R[j,i] = X[i,j]"), "1 1 1; 2 1 0; 2 2 7; unknown");
    QCOMPARE(result("R[i,j] = X[i,j] + Y[i,j]"), "1 1 4; unknown");
    QCOMPARE(result("y[j] = Bought[i,j] + Mean[j]"), "pear 12; plum 300; unknown");
    VERIFY_CONTAINS(refusal("R[i,j] = X[i,j] * Z[i,j]"), "No cell of the result is known");
    VERIFY_CONTAINS(refusal(R"(t = X["3","1"])"), "No cell of the result is known");
  }

  void aSumRunsOverTheKnownCells() {
    QCOMPARE(result("e = (X[i,j] - M[i,j])^2"), "1 30; zero");
    QCOMPARE(result("R[i,j] = X[i,j] - M[i,j]; e = R[i,j]^2"), "1 30; zero");
    QCOMPARE(result("e = (X[i,j] - M.factor1[i,r] * M.factor2[j,r])^2 + M.factor1[i,s]^2"),
             "1 40; zero");
    QCOMPARE(result("e[i] = (X[i,j] - M[i,j])^2"), "1 5; 2 25; unknown");
    QCOMPARE(result("n[i] = X[i,j]^0; s[i] = X[i,j]; m[i] = s[i] / n[i]"), "1 0.5; 2 7; unknown");
    QCOMPARE(result("t = X[i,j] * M[i,j]"), "1 16; zero");
    QCOMPARE(result("t = log(Y[i,j] / 3)^0 * exp(0 * Y[i,j])"), "1 2; zero");
  }

  void whatWouldTakeThemForZerosIsRefused() {
    for (const char* text :
         {"y[i] = X[i,j] * plain[j]", "G[i,k] = X[i,j] * X[k,j]", "t = Bought[i,j] * Mean[j]",
          "y[i] = (X[i,j] * plain[j] + M[i,j] * plain[j])",
          "R[i,j] = X[i,j]; y[i] = R[i,j] * plain[j]"}) {
      VERIFY_CONTAINS(refusal(text), "a product that sums over j is not known");
      VERIFY_CONTAINS(refusal(text), "--absent zero");
    }
    VERIFY_CONTAINS(refusal("e = X[i,j] - M[i,j]"), "summed over different cells");
    VERIFY_CONTAINS(refusal("D[i,i] = X[i,j]"), "on a diagonal");
  }
};

QTEST_APPLESS_MAIN(CellsTest)
#include "cells_test.moc"
