#pragma once

#include <cmath>
#include <limits>

#include "fibra/expression/language/tokens.hpp"

/// The arithmetic of expressions, on numbers and on bounds. A zero stays zero in a product or as a
/// numerator, so a result does not depend on which zeros are stored.
namespace fibra::expression {

inline double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }
/// Adding 0 turns −0 into the 0 of an absent cell.
inline double over(double a, double b) { return a == 0 ? 0 : a / (b + 0.0); }
inline double raised(double base, double exponent) { return std::pow(base + 0.0, exponent); }
double valueOf(Function function, double argument);

/// Holds all values of a tensor. One that is not finite says nothing, and allows NaN too.
struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  bool finite() const { return std::isfinite(low) && std::isfinite(high); }
};

Bounds boundsOfSum(Bounds a, Bounds b);
Bounds boundsOfProduct(Bounds a, Bounds b);
Bounds boundsOfPower(Bounds base, Bounds exponent);
Bounds boundsOf(Function function, Bounds argument);

}  // namespace fibra::expression
