#include "fibra/prepare/formula.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <sstream>

#include "fibra/base/error.hpp"
#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::prepare {
namespace {

constexpr std::size_t kMostOperators = 200;

using Evaluator = std::function<double(std::span<const Index>, double)>;

/// A test gives 0 or 1. A mode or a text becomes a number only once its use is known.
struct Term {
  enum class Kind { Number, Test, Mode, Text };

  Kind kind;
  Evaluator at{};
  std::size_t mode = 0;
  std::string text{};  ///< As it was written, for a text or a bare number.
};

template <class Combine>
Term combined(Term::Kind kind, Evaluator a, Evaluator b, const Combine& combine) {
  return {kind,
          [a = std::move(a), b = std::move(b), combine](std::span<const Index> cell, double value) {
            return static_cast<double>(combine(a(cell, value), b(cell, value)));
          }};
}

bool compares(std::string_view sign, std::partial_ordering order) {
  if (sign == "=" || sign == "==") return order == std::partial_ordering::equivalent;
  if (sign == "!=" || sign == "<>") return order != std::partial_ordering::equivalent;
  if (order == std::partial_ordering::equivalent) return sign.size() == 2;
  return order == (sign[0] == '<' ? std::partial_ordering::less : std::partial_ordering::greater);
}

class FormulaParser {
 public:
  FormulaParser(std::string_view text, const Modes& modes) : rest_(text), modes_(modes) {}

  CellTest parse() {
    const Evaluator test = asTest(either());
    if (!peek().empty()) fail("an operator, such as \"and\"");
    return {[test](std::span<const Index> cell, double value) { return test(cell, value) != 0; },
            readsLabels_};
  }

 private:
  using Kind = Term::Kind;

  static bool isWordy(char c) {
    return (c & 0x80) != 0 || c == '_' || c == '.' || table::isDigit(c) ||
           ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  }

  std::string_view peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    for (const std::string_view sign : {"<=", ">=", "!=", "<>", "==", "&&", "||", "−", "≤", "≥"}) {
      if (rest_.starts_with(sign)) return sign;
    }
    if (rest_.empty() || !isWordy(rest_[0])) return rest_.substr(0, 1);
    std::size_t end = 1;
    const auto isExponentSign = [&] {
      return table::isDigit(rest_[0]) && (rest_[end - 1] | 0x20) == 'e' &&
             (rest_[end] == '-' || rest_[end] == '+');
    };
    while (end < rest_.size() && (isWordy(rest_[end]) || isExponentSign())) ++end;
    return rest_.substr(0, end);
  }

  /// Takes the next word if it is one of these. Empty if it is not.
  std::string take(std::initializer_list<std::string_view> words) {
    std::string word = lowerCase(peek());
    const std::size_t size = word.size();
    word = word == "−" ? "-" : word == "≤" ? "<=" : word == "≥" ? ">=" : word;
    if (std::ranges::count(words, word) == 0) return {};
    if (word != "," && ++operators_ > kMostOperators)
      throw Error("The formula has over 200 operators and brackets, the limit.");
    rest_.remove_prefix(size);
    return word;
  }

  [[noreturn]] void fail(std::string_view wanted) {
    throw Error(formatted("The formula needs {} {}.", wanted,
                          peek().empty() ? "at its end" : formatted("before \"{:.30}\"", rest_)));
  }

  static Evaluator asTest(const Term& term) {
    if (term.kind != Kind::Test)
      throw Error("The formula must compare two things, as value = 0 does.");
    return term.at;
  }

  /// A mode without labels has its numbers from 1.
  Evaluator asNumber(const Term& term) {
    if (term.kind == Kind::Number) return term.at;
    if (term.kind == Kind::Test) throw Error("A comparison is no number. Join two with \"and\".");
    if (term.kind == Kind::Text) {
      findMode(modes_, term.text);
      throw Error(formatted("'{}' is a text, and no number. A mode's name takes double quotes.",
                            term.text));
    }
    const Mode& mode = modes_[term.mode];
    auto numbers = std::make_shared<std::vector<double>>();
    for (Index i = 0; mode.labels && i < mode.length; ++i) {
      const std::optional number = table::plainNumber(mode.label(i));
      if (!number)
        throw Error(formatted(
            "{} has the label \"{}\", which is no number. Compare it with a text in quotes.",
            mode.title(term.mode), mode.label(i)));
      numbers->push_back(*number);
    }
    return [numbers, n = term.mode](std::span<const Index> cell, double /*value*/) {
      return numbers->empty() ? cell[n] + 1.0 : (*numbers)[cell[n]];
    };
  }

  Term either() {
    Term left = both();
    while (!take({"or", "||", "|"}).empty())
      left = combined(Kind::Test, asTest(left), asTest(both()),
                      [](double a, double b) { return a != 0 || b != 0; });
    return left;
  }

  Term both() {
    Term left = negation();
    while (!take({"and", "&&", "&"}).empty())
      left = combined(Kind::Test, asTest(left), asTest(negation()), std::multiplies());
    return left;
  }

  Term negation() {
    if (take({"not", "!"}).empty()) return comparison();
    return {Kind::Test, [test = asTest(negation())](std::span<const Index> cell, double value) {
              return 1 - test(cell, value);
            }};
  }

  Term selected(std::size_t mode, const Selection& selection, bool inverse = false) const {
    return {Kind::Test, [mode, inverse, runs = select(modes_, mode, selection)](
                            std::span<const Index> cell, double /*value*/) {
              const auto run = std::ranges::upper_bound(runs, cell[mode], {}, &Run::end);
              return (run != runs.end() && run->first <= cell[mode]) != inverse ? 1.0 : 0.0;
            }};
  }

  Term listed(const Term& left) {
    if (left.kind != Kind::Mode || take({"("}).empty())
      fail("a mode before \"in\", and a list such as ('a', 'b')");
    std::vector<std::string> labels{primary().text};
    while (!take({","}).empty()) labels.push_back(primary().text);
    if (take({")"}).empty()) fail("a comma or a closing bracket");
    return selected(left.mode, {.keep = labels});
  }

  /// A label stands for its place in the mode, and a date or a number for itself.
  Term besideLabel(std::size_t mode, const std::string& sign, const std::string& label) const {
    const bool equality = compares(sign, std::partial_ordering::less) ==
                          compares(sign, std::partial_ordering::greater);
    const bool inverse = !compares(sign, std::partial_ordering::equivalent);
    const bool from = compares(sign, std::partial_ordering::greater) != inverse;
    return selected(mode,
                    equality ? Selection{.keep = {label}}
                    : from   ? Selection{.from = label}
                             : Selection{.to = label},
                    inverse);
  }

  Term comparison() {
    Term left = sum();
    if (!take({"in"}).empty()) return listed(left);
    const std::string sign = take({"=", "==", "!=", "<>", "<", "<=", ">", ">="});
    if (sign.empty()) return left;
    const Term right = sum();
    if (left.kind == Kind::Mode && right.kind == Kind::Text)
      return besideLabel(left.mode, sign, right.text);
    if (left.kind == Kind::Mode && right.kind == Kind::Mode &&
        failureOf([&] { asNumber(left), asNumber(right); })) {
      return {Kind::Test, [sign, modes = modes_, a = left.mode, b = right.mode](
                              std::span<const Index> cell, double /*value*/) {
                return compares(sign, modes[a].label(cell[a]) <=> modes[b].label(cell[b])) ? 1.0
                                                                                           : 0.0;
              }};
    }
    return combined(Kind::Test, asNumber(left), asNumber(right),
                    [sign](double a, double b) { return compares(sign, a <=> b); });
  }

  Term sum() {
    Term left = product();
    for (std::string sign; !(sign = take({"+", "-"})).empty();)
      left = combined(Kind::Number, asNumber(left), asNumber(product()),
                      [adds = sign == "+"](double a, double b) { return adds ? a + b : a - b; });
    return left;
  }

  Term product() {
    Term left = power();
    for (std::string sign; !(sign = take({"*", "/"})).empty();)
      left = combined(Kind::Number, asNumber(left), asNumber(power()),
                      [times = sign == "*"](double a, double b) { return times ? a * b : a / b; });
    return left;
  }

  Term power() {
    if (!take({"-"}).empty()) return applied([](double x) { return -x; }, power());
    Term base = primary();
    if (take({"^"}).empty()) return base;
    return combined(Kind::Number, asNumber(base), asNumber(power()),
                    [](double a, double b) { return std::pow(a, b); });
  }

  Term applied(double (*function)(double), const Term& argument) {
    return {Kind::Number,
            [function, at = asNumber(argument)](std::span<const Index> cell, double value) {
              return function(at(cell, value));
            }};
  }

  /// Within it, its mark is doubled.
  std::string quotedText() {
    std::string inside;
    for (std::size_t at = 1; at < rest_.size(); inside += rest_[at++]) {
      if (rest_[at] != rest_[0]) continue;
      ++at;
      if (at < rest_.size() && rest_[at] == rest_[0]) continue;
      rest_.remove_prefix(at);
      return inside;
    }
    throw Error("A quotation mark in the formula is not closed.");
  }

  Term named(const std::string& name) {
    readsLabels_ = true;
    return {.kind = Kind::Mode, .mode = findMode(modes_, name), .text = name};
  }

  Term primary() {
    static const std::map<std::string, double (*)(double)> kFunctions{{"abs", [](double x) { return std::abs(x); }},
                                                                      {"sqrt", [](double x) { return std::sqrt(x); }},
                                                                      {"log", [](double x) { return std::log(x); }},
                                                                      {"log10", [](double x) { return std::log10(x); }},
                                                                      {"exp", [](double x) { return std::exp(x); }},
                                                                      {"floor", [](double x) { return std::floor(x); }}};
    if (!take({"("}).empty()) {
      Term inner = either();
      if (take({")"}).empty()) fail("a closing bracket");
      return inner;
    }
    const std::string word(peek());
    if (word == "'" || word == "\"") {
      const std::string text = quotedText();
      const bool namesMode = word == "\"" && !failureOf([&] { findMode(modes_, text); });
      return namesMode ? named(text) : Term{.kind = Kind::Text, .text = text};
    }
    if (word.empty() || !isWordy(word[0])) fail("a number, a mode or value");
    rest_.remove_prefix(word.size());
    if (const std::optional number = table::plainNumber(word))
      return {
          Kind::Number,
          [number = *number](std::span<const Index> /*cell*/, double /*value*/) { return number; },
          0, word};
    if (const auto function = kFunctions.find(lowerCase(word));
        function != kFunctions.end() && peek() == "(")
      return applied(function->second, primary());
    if (lowerCase(word) == "value")
      return {Kind::Number, [](std::span<const Index> /*cell*/, double value) { return value; }};
    return failureOf([&] { findMode(modes_, word); }) ? Term{.kind = Kind::Text, .text = word}
                                                      : named(word);
  }

  std::string_view rest_;
  const Modes& modes_;
  bool readsLabels_ = false;
  std::size_t operators_ = 0;
};

}  // namespace

CellTest parseCellTest(std::string_view formula, const Modes& modes) {
  return FormulaParser(formula, modes).parse();
}

std::string formulaFor(const Modes& modes, std::size_t mode, std::vector<Index> indices) {
  const auto quoted = [](const std::string& text, char mark) {
    return (std::ostringstream() << std::quoted(text, mark, mark)).str();
  };
  const std::string name = quoted(modeKey(modes, mode), '"');
  const auto labelAt = [&](Index index) { return quoted(modes[mode].label(index), '\''); };
  std::ranges::sort(indices);
  if (indices.size() > 2 && indices.back() - indices.front() + 1 == indices.size())
    return formatted("{0} >= {1} and {0} <= {2}", name, labelAt(indices.front()),
                     labelAt(indices.back()));
  std::string list;
  for (const Index index : indices) list += (list.empty() ? "" : ", ") + labelAt(index);
  return formatted("{} in ({})", name, list);
}

}  // namespace fibra::prepare
