#include "naive.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "fibra/base/formatted.hpp"

namespace fibra::testing {
namespace {

using Kind = Formula::Kind;

constexpr Cell kUndecided{0, HUGE_VAL};

std::string bracketed(const std::string& indices) {
  std::string text;
  for (const char index : indices) text += formatted("{}{}", text.empty() ? '[' : ',', index);
  return text.empty() ? text : text + "]";
}

std::string textOf(const Formula& formula);

std::string enclosed(const Formula& formula) {
  const bool whole = formula.kind == Kind::Operand || formula.kind == Kind::Call ||
                     (formula.kind == Kind::Number && formula.number >= 0);
  return whole ? textOf(formula) : "(" + textOf(formula) + ")";
}

std::string textOf(const std::vector<Formula>& terms) {
  std::string text;
  for (const Formula& term : terms) {
    const bool minus = term.kind == Kind::Negate && !text.empty();
    const Formula& shown = minus ? term.parts[0] : term;
    text += text.empty() ? "" : minus ? " - " : " + ";
    text += shown.kind == Kind::Product ? textOf(shown) : enclosed(shown);
  }
  return text;
}

std::string textOf(const Formula& formula) {
  const std::vector<Formula>& parts = formula.parts;
  switch (formula.kind) {
    case Kind::Number:
      return formatted("{}", formula.number);
    case Kind::Operand:
      return formula.name + bracketed(formula.indices);
    case Kind::Add:
      return textOf(parts);
    case Kind::Negate:
      return "-" + enclosed(parts[0]);
    case Kind::Power:
      return enclosed(parts[0]) + "^" + enclosed(parts[1]);
    case Kind::Call:
      return formula.name + "(" + textOf(parts[0]) + ")";
    default:
      std::string text = enclosed(parts[0]);
      for (const Formula& part : std::span(parts).subspan(1))
        text += part.kind == Kind::Reciprocal ? " / " + enclosed(part.parts[0])
                                              : " * " + enclosed(part);
      return text;
  }
}

std::size_t uses(const Formula& formula, char index) {
  std::size_t count = std::ranges::count(formula.indices, index);
  for (const Formula& part : formula.parts) count += uses(part, index);
  return count;
}

bool isUndecided(Cell cell) { return std::isinf(cell.scale); }
bool cancels(Cell cell) { return cell.scale > 0 && std::abs(cell.value) < 1e-6 * cell.scale; }
/// A value that is not finite has no rounding to speak of.
Cell rounded(double value, double scale) { return {value, std::isfinite(value) ? scale : 0}; }

Cell plus(Cell a, Cell b) {
  if (isUndecided(a) || isUndecided(b)) return kUndecided;
  return rounded(a.value + b.value, a.scale + b.scale);
}

Cell times(Cell a, Cell b) {
  const auto isZero = [](Cell cell) { return cell.value == 0 && cell.scale == 0; };
  if (isZero(a) || isZero(b)) return {};
  if (isUndecided(a) || isUndecided(b) ||
      (!std::isfinite(a.value * b.value) && (cancels(a) || cancels(b)))) {
    return kUndecided;
  }
  return rounded(a.value * b.value, a.scale * b.scale);
}

/// `slope` is that of the function at `a`, which is `fromPole` away from where it is not smooth.
Cell mapped(Cell a, double value, double slope, double fromPole) {
  // The order of a sum decides between an infinity and NaN.
  if (isUndecided(a) || !std::isfinite(a.value) || cancels({fromPole, a.scale})) return kUndecided;
  if (a.scale > 0 && (std::abs(value) > 1e100 || std::abs(value) < 1e-100)) return kUndecided;
  return rounded(value, std::abs(value) + (a.scale > 0 ? std::abs(slope) * a.scale : 0));
}

Cell call(const std::string& name, Cell a) {
  const double x = a.value;
  if (name == "abs") return {std::abs(x), a.scale};
  if (name == "sqrt") return mapped(a, std::sqrt(x), 0.5 / std::sqrt(x), x);
  if (name == "exp") return mapped(a, std::exp(x), std::exp(x), HUGE_VAL);
  if (name == "log") return mapped(a, std::log(x), 1 / x, x);
  return mapped(a, std::log1p(x), 1 / (1 + x), 1 + x);
}

Cell power(Cell base, Cell exponent, bool constant) {
  if (constant && (exponent.value == 2 || exponent.value == 3))
    return times(times(base, base), exponent.value == 3 ? base : Cell{1, 1});
  if (isUndecided(exponent) || !std::isfinite(exponent.value) || cancels(exponent))
    return kUndecided;
  const double value = std::pow(base.value + 0.0, exponent.value);
  Cell result = mapped(base, value, exponent.value * value / base.value, base.value);
  if (!constant && base.value != 0 && std::isfinite(value))
    result.scale += std::abs(value * std::log(std::abs(base.value))) * exponent.scale;
  return std::isnan(result.scale) ? kUndecided : result;
}

class Evaluator {
 public:
  Evaluator(const Assignment& assignment, const Lengths& lengths,
            const std::map<std::string, Cells>& operands)
      : assignment_(assignment), lengths_(lengths), operands_(operands) {
    for (const Formula& term : assignment.terms) {
      std::string& around = aroundTerm_.emplace_back();
      for (const auto& [index, length] : lengths) {
        if (assignment.indices.find(index) != std::string::npos || uses(term, index) == 0) continue;
        const Formula* product = productJoining(term, index);
        (product != nullptr ? inProduct_[product] : around) += index;
      }
    }
  }

  Cells all() {
    Cells result;
    std::string distinct;
    for (const char index : assignment_.indices) {
      result.shape.push_back(lengths_.at(index));
      if (distinct.find(index) == std::string::npos) distinct += index;
    }
    result.cells.resize(cellsOf(result.shape));
    sumOver(distinct, [&] {
      Cell& cell = result.cells[offsetOf(assignment_.indices)];
      for (std::size_t n = 0; n < aroundTerm_.size(); ++n)
        cell = plus(cell, sumOver(aroundTerm_[n], [&] { return valueOf(assignment_.terms[n]); }));
      return Cell();
    });
    return result;
  }

 private:
  /// The smallest part that has every use in the statement, if that is a product.
  const Formula* productJoining(const Formula& formula, char index) const {
    std::size_t everywhere = 0;
    for (const Formula& term : assignment_.terms) everywhere += uses(term, index);
    if (uses(formula, index) < everywhere) return nullptr;
    for (const Formula& part : formula.parts) {
      if (uses(part, index) == everywhere) return productJoining(part, index);
    }
    return formula.kind == Kind::Product ? &formula : nullptr;
  }

  std::size_t offsetOf(const std::string& indices) const {
    std::size_t offset = 0;
    for (const char index : indices) offset = offset * lengths_.at(index) + at_[index - 'a'];
    return offset;
  }

  Cell sumOver(std::string_view indices, const std::function<Cell()>& body) {
    if (indices.empty()) return body();
    Cell total;
    Index& at = at_[indices[0] - 'a'];
    for (at = 0; at < lengths_.at(indices[0]); ++at)
      total = plus(total, sumOver(indices.substr(1), body));
    return total;
  }

  Cell valueOf(const Formula& formula) {
    if (formula.kind == Kind::Number) return {formula.number, std::abs(formula.number)};
    if (formula.kind == Kind::Operand)
      return operands_.at(formula.name).cells[offsetOf(formula.indices)];
    const auto folded = [&](Cell (*combine)(Cell, Cell)) {
      Cell result = valueOf(formula.parts[0]);
      for (const Formula& part : std::span(formula.parts).subspan(1))
        result = combine(result, valueOf(part));
      return result;
    };
    if (formula.kind == Kind::Add) return folded(plus);
    if (formula.kind == Kind::Product)
      return sumOver(inProduct_[&formula], [&] { return folded(times); });
    const Cell a = valueOf(formula.parts[0]);
    if (formula.kind == Kind::Negate) return {-a.value, a.scale};
    if (formula.kind == Kind::Call) return call(formula.name, a);
    if (formula.kind == Kind::Reciprocal)
      return mapped(a, 1 / (a.value + 0.0), 1 / (a.value * a.value), a.value);
    return power(a, valueOf(formula.parts[1]), formula.parts[1].kind == Kind::Number);
  }

  const Assignment& assignment_;
  const Lengths& lengths_;
  const std::map<std::string, Cells>& operands_;
  std::vector<std::string> aroundTerm_;
  std::map<const Formula*, std::string> inProduct_;
  std::array<Index, 26> at_{};
};

}  // namespace

std::string textOf(const Assignment& assignment) {
  return assignment.name + bracketed(assignment.indices) + " = " + textOf(assignment.terms);
}

Cells evaluateNaively(const Assignment& assignment, const Lengths& lengths,
                      const std::map<std::string, Cells>& operands) {
  return Evaluator(assignment, lengths, operands).all();
}

}  // namespace fibra::testing
