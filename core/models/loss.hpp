#pragma once

#include <vector>

#include "fibra/models/model.hpp"

namespace fibra {

/// Half a loss's derivative in m is `rise` − `fall`. For a loss on non-negative models, neither is
/// negative.
struct Slopes {
  double rise;
  double fall;
};

/// How far a model's value m lies from the data's x. It is 0 where m describes x exactly. Some have
/// a `shape`: the negative binomial its dispersion r, and Huber's its threshold Δ.
struct Loss {
  const char* title;            ///< Of its sum: "Deviance".
  const char* residualMeaning;  ///< "the signed root of the deviance"
  double lowerBound;            ///< Of x, of m, and of the factors.
  /// The root of the loss, positive where x lies above the model.
  double (*residual)(double x, double m, double shape);
  Slopes (*slopes)(double x, double m, double shape);
  /// The loss of each slice along a mode if all its cells were zero. For a large tensor it visits
  /// at most a sample.
  std::vector<double> (*ofEmptySlices)(const Loss& loss, double shape, const Model& model,
                                       std::size_t mode, const Job& job);

  double value(double x, double m, double shape) const {
    const double root = residual(x, m, shape);
    return root * root;
  }
};

/// (x − m)²
extern const Loss kSquaredError;
/// That within Δ, and 2Δ |x − m| − Δ² beyond.
extern const Loss kHuberLoss;
/// These are for non-negative CP models. 2 (x log(x / m) − x + m)
extern const Loss kPoissonDeviance;
/// 2 (log(1 + m) − x log m), where m is the odds of a 1.
extern const Loss kBernoulliDeviance;
/// 2 (x log(x / m) − (x + r) log((x + r) / (m + r))), for a variance of m + m² / r.
extern const Loss kNegativeBinomialDeviance;
/// 2 (x / m − log(x / m) − 1)
extern const Loss kGammaDeviance;

}  // namespace fibra
