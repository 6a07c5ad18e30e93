#include "fibra/expression/language/arithmetic.hpp"

#include <algorithm>

namespace fibra::expression {
namespace {

Bounds spanning(std::initializer_list<double> values) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return {};
  return {std::min(values), std::max(values)};
}

}  // namespace

double valueOf(Function function, double argument) {
  switch (function) {
    case Function::Abs:
      return std::abs(argument);
    case Function::Sqrt:
      return std::sqrt(argument);
    case Function::Exp:
      return std::exp(argument);
    case Function::Log:
      return std::log(argument);
    default:
      return std::log1p(argument);
  }
}

Bounds boundsOfSum(Bounds a, Bounds b) { return spanning({a.low + b.low, a.high + b.high}); }

Bounds boundsOfProduct(Bounds a, Bounds b) {
  return spanning({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}

Bounds boundsOfPower(Bounds base, Bounds exponent) {
  const bool whole = exponent.low == exponent.high && exponent.low == std::round(exponent.low);
  if (!base.finite() || !exponent.finite() || (base.low < 0 && !whole)) return {};
  // A power is monotone in each argument, on either side of a base of 0.
  const double nearZero = std::clamp(0.0, base.low, base.high);
  return spanning({raised(base.low, exponent.low), raised(base.low, exponent.high),
                   raised(base.high, exponent.low), raised(base.high, exponent.high),
                   raised(nearZero, exponent.low)});
}

Bounds boundsOf(Function function, Bounds argument) {
  if (!argument.finite()) return {};
  return spanning({valueOf(function, argument.low), valueOf(function, argument.high),
                   valueOf(function, std::clamp(0.0, argument.low, argument.high))});
}

}  // namespace fibra::expression
