#include <QTest>

#include "fibra/base/random.hpp"
#include "fibra/expression/language/syntax.hpp"
#include "fibra/models/cp_model.hpp"
#include "fixture.hpp"

using namespace fibra;
using namespace fibra::expression;
using namespace fibra::testing;

namespace {

using Pairs = std::initializer_list<std::pair<std::string, std::string>>;

TensorPtr labelled(const TensorPtr& tensor, std::size_t mode, std::vector<std::string> labels) {
  Modes modes = tensor->modes();
  modes[mode] = {modes[mode].length, "place",
                 std::make_shared<const std::vector<std::string>>(std::move(labels))};
  return std::make_shared<const SparseTensor>(tensor->withModes(modes));
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace

class LanguageTest : public QObject {
  Q_OBJECT

  Workbench bench_;

 private slots:
  void initTestCase() {
    const TensorPtr a = tensorOf({2, 2}, {{1, 1, 1}, {1, 2, 2}, {2, 2, 3}});
    bench_.add("A", a);
    bench_.add("my \"data\"", a);
    bench_.add("W", tensorOf({2, 3}, {{1, 3, 5}}));
    bench_.add("x", tensorOf({2, 1}, {{1, 1, 10}, {2, 1, 100}}));
    bench_.add("N", tensorOf({2, 2}, {{1, 1, 0}, {2, 1, NAN}, {2, 2, INFINITY}}));
    bench_.add("L", labelled(a, 1, {"JFK", "LGA"}));
    bench_.add("Z", tensorOf({0, 2}, {}));
    bench_.add("M", std::make_shared<const CpModel>(CpModel{labelled(a, 1, {"JFK", "LGA"})->modes(),
                                                            {3},
                                                            {Matrix(2, 1, 1), Matrix(2, 1, 2)}}));
  }

  void eachIndexIsSummedWhereTheRuleSays() {
    for (const auto& [text, written] :
         Pairs{{"C[i,k] = A[i,j] * W[j,k]", "C[i,k] = Σ_j A[i,j] · W[j,k]"},
               {"e = (A[i,j] - W[i,r] * W[j,r])^2", "e = Σ_{i,j} (A[i,j] − Σ_r W[i,r] · W[j,r])^2"},
               {"s[i] = log1p(A[i,j])", "s[i] = Σ_j log1p(A[i,j])"},
               {"s[i] = sqrt(A[i,j] * x[j])", "s[i] = sqrt(Σ_j A[i,j] · x[j])"},
               {"s[i] = x[i] / (A[i,j] * x[j])", "s[i] = x[i] / (Σ_j A[i,j] · x[j])"},
               {"s[i] = A[i,j] - W[i,j] + 1", "s[i] = Σ_j A[i,j] − Σ_j' W[i,j'] + 1"},
               {"s[i] = (A[i,j] + 1)", "s[i] = Σ_j (A[i,j] + 1)"},
               {"t = exp(A[i,i])", "t = Σ_i exp(A[i,i])"}}) {
      QCOMPARE(bench_.program(text).written, written);
      QVERIFY(bench_.program(text).warnings.empty());
    }
    const Program twice = bench_.program("s[i] = abs(A[i,j] * x[j] - A[j,i] * x[j])");
    QCOMPARE(twice.written, "s[i] = Σ_j abs(A[i,j] · x[j] − A[j,i] · x[j])");
    VERIFY_CONTAINS(twice.warnings.at(0), "The index j is in several products");
  }

  void smallExamplesHaveTheirValues() {
    for (const bool optimize : {true, false}) {
      bench_.optimize = optimize;
      for (const auto& [text, result] :
           Pairs{{"y[i] = A[i,j] * x[j]", "2: 1 210; 2 300"},
                 {"t = A[i,i]", "1: 1 4"},
                 {"D[i,i] = x[i]", "2x2: 1 1 10; 2 2 100"},
                 {"T[j,i] = -A[i,j]^2", "2x2: 1 1 -1; 2 1 -4; 2 2 -9"},
                 {"t = 2^3^2 - 49 * 1 / 49", "1: 1 511"},
                 {"t = A[i,j]; A[i] = x[i] * t; u = A[i]", "1: 1 660"},
                 {"t = M[i,j] - M.weights[r] * M.place[j,r]", "1: 1 12"},
                 {"s[j] = exp(Z[i,j]) + 1", "2: 1 1; 2 1"},
                 {"s[i,j] = exp(Z[i,j])", "0x2"}}) {
        QCOMPARE(bench_.result(text), result);
      }
    }
    bench_.optimize = true;
  }

  void aZeroStaysZeroInAProductOrAsANumerator() {
    QCOMPARE(bench_.result("C[i,j] = A[i,j] * N[i,j]"), "2x2: 2 2 inf");
    QCOMPARE(bench_.result("C[i,j] = A[i,j] / N[j,i]^2"), "2x2: 1 1 inf; 1 2 nan");
    QCOMPARE(bench_.result("y[k] = W[j,k] * N[j,l]"), "3: 1 0; 2 0; 3 0");
  }

  void textAsPeoplePasteItMeansTheSame() {
    const std::string expected = bench_.result("y[i] = A[i,j]^2 * x[j] - 0.5");
    for (const char* text :
         {"\ufeffy[i]\u00a0=\u00a0A[i, j]² × x[j] − .5\r\n", "y[α] = A[α,β]**2 · x[β] – 5e-1;;",
          "# squares\n\ny[i] =  # runs on\n A[i,j]^2 *\n x[j]\n - 0.5",
          "y[i] = \"my \"\"data\"\"\"[i,j'] ^ 2 * “x”[j'] + -`A`[k,k] / 8"}) {
      QCOMPARE(bench_.result(text), expected);
    }
    QCOMPARE(tokenize(spelled("my \"data\"")).at(0).text, "my \"data\"");
  }

  void labelsPassToTheResult() {
    const Modes modes = bench_.run("C[j,i] = A[i,j] * L[i,j]").tensor->modes();
    QCOMPARE(modes[0].name, "place");
    QCOMPARE(modes[0].label(1), "LGA");
    QVERIFY(!modes[1].labels);
    QCOMPARE(bench_.run("T[j] = M.factor2[j,r]; y[k] = T[k]").tensor->modes()[0].label(0), "JFK");
  }

  void errorsSayWhereAndWhat() {
    for (const auto& [text, problem] :
         Pairs{{"", "column 1: Write a statement"},
               {"A[i,j] * A[i,j]", "column 8: A statement names its result first"},
               {"y[i] = a[i,j]", "column 8: There is no operand named a. Did you mean A?"},
               {"t = 1\nü[i] = A[i]",
                "Line 2, column 8: A has 2 modes (2 × 2), so it takes 2 indices"},
               {"t = W[i,j] * A[j,k]",
                "column 16: The lengths do not match: j runs over 2 in A[j,k]"},
               {"y[q] = A[i,j]", "column 3: No operand on the right has the index q"},
               {"t = (A[i,j]\nu = t", "column 5: This ( is never closed"},
               {"t = A[i,j", "column 6: This [ is not closed"},
               {"t = A[i,j])", "column 11: This ) closes nothing"},
               {"t = A[1,j]", "column 7: An index is a name"},
               {"t = A[i,j] *", "The statement ends where an operand should follow"},
               {"t = 2 A[i,j]", "column 7: An operator is missing"},
               {"t = 0,5 * A[i,j]", "column 6: Write a number with a decimal point"},
               {"t = my data[i,j]", "A name with blanks in it goes in double quotes"},
               {"t = \"my data[i,j]", "column 5: This quote is never closed"},
               {"t = sum(A[i,j])", "There is no need for sum()"},
               {"t = A(i,j)", "Indices go in square brackets"},
               {"t = A[i,j] @ x[j]", "column 12: Write a product with *"},
               {"t = sqrt[A[i,j]]", "column 9: Brackets hold only indices"},
               {"t = 1e999", "outside the range"},
               {"t = A.factor1[i,r]", "column 7: Only a model has parts"},
               {"t = M.factor3[i,r]", "It has M.weights, and M.factor1 to factor2"}}) {
      VERIFY_CONTAINS(errorOf([&] { bench_.program(text); }), problem);
    }
    VERIFY_CONTAINS(errorOf([&] { bench_.program("é = A[i,j] * Bb[j]"); }),
                    "\n  é = A[i,j] * Bb[j]\n               ^^");
  }

  void lengthAndNestingHaveLimits() {
    const auto nested = [](std::size_t depth) {
      return "t = " + repeated("abs(", depth) + "A[i,j]" + repeated(")", depth);
    };
    QCOMPARE(bench_.result(nested(kMostNesting)), "1: 1 6");
    VERIFY_CONTAINS(errorOf([&] { parse(nested(kMostNesting + 1)); }), "nested 32 deep");
    VERIFY_CONTAINS(errorOf([&] { parse("t = " + repeated("-", 5000) + "1"); }), "nested 32 deep");
    VERIFY_CONTAINS(errorOf([&] { parse("t = 1" + repeated("^1", 99)); }), "nested 32 deep");
    QCOMPARE(bench_.result("t = A[i,j]" + repeated(" + A[i,j]", kMostOperands - 1)), "1: 1 1536");
    VERIFY_CONTAINS(errorOf([&] { parse("t = 1" + repeated("+1", kMostOperands)); }),
                    "256 operands");
    VERIFY_CONTAINS(errorOf([&] { parse("t = 1" + repeated(" ", kMostBytes)); }), "10,000 bytes");
    VERIFY_CONTAINS(errorOf([&] { bench_.program("T[i" + repeated(",i", 16) + "] = x[i]"); }),
                    "A result can have 16 indices");
  }

  void aStatementThatIsUsedTwiceOverAndOverStaysSmall() {
    const std::string text = "B[i,j] = A[i,j] / 3" + repeated("; B[i,k] = B[i,j] * B[j,k]", 60);
    const auto [tensor, run, warnings] = bench_.run(text);
    QCOMPARE_LT(run.steps.size(), 200U);
    VERIFY_NEAR(tensor->values().back(), 1.0, 1e-12);
  }

  void anyTextGivesAResultOrAnErrorWithAPlace() {
    const std::vector<std::string> pieces{
        "t = ", "y[i] = ", "A[i,j]", "x[j]", "M",  ".",  "weights", "[",    "]", "(", ")", "*",
        "-",    "^",       "2",      ",",    "\n", "\"", "\xc3",    "exp(", ";", "#", "/", "\r"};
    Random random(1);
    int results = 0;
    for (int n = 0; n < 20'000; ++n) {
      std::string text = pieces[n % 3];
      while (random.uniform() < 0.8) text += pieces[random.bits() % pieces.size()];
      try {
        results += bench_.run(text).tensor ? 1 : 0;
      } catch (const ExpressionError& error) {
        QVERIFY(error.place().begin <= error.place().end && error.place().end <= text.size());
      }
    }
    QCOMPARE_GT(results, 100);
  }
};

QTEST_APPLESS_MAIN(LanguageTest)
#include "language_test.moc"
