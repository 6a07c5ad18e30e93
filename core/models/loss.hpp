#pragma once

#include "fibra/models/model.hpp"

namespace fibra {

/// How far a model's value m lies from the data's x. It is 0 where they are equal.
struct Loss {
  const char* title;            ///< Of its sum: "Deviance".
  const char* residualMeaning;  ///< "the signed root of the deviance"
  double lowerBound;            ///< Of x, of m, and of the factors.
  /// The root of the loss, with the sign of x − m.
  double (*residual)(double x, double m);
  /// The loss of each slice along a mode if all its cells were zero, without visiting them.
  std::vector<double> (*ofEmptySlices)(const Model& model, std::size_t mode, const Job& job);

  double value(double x, double m) const {
    const double root = residual(x, m);
    return root * root;
  }
};

/// (x − m)²
extern const Loss kSquaredError;
/// 2 (x log(x / m) − x + m), for a CP model of counts.
extern const Loss kPoissonDeviance;

}  // namespace fibra
