#include "fibra/models/loss.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/models/cp_model.hpp"
#include "fibra/models/drawn_cells.hpp"

namespace fibra {
namespace {

/// Keeps a deviance finite where m is zero and x is not.
constexpr double kLeastRate = 1e-10;
/// Gamma data can have any scale.
constexpr double kLeastRatio = 1e-30;

double surprise(double x, double m) {
  return x > 0 ? x * std::log(x / std::max(m, kLeastRate)) : 0;
}
double ratio(double x, double m) { return x > 0 ? x / std::max(m, 1e-20) : 0; }
double signedRoot(double halfDeviance, double sign) {
  return std::copysign(std::sqrt(2 * std::max(halfDeviance, 0.0)), sign);
}

std::vector<double> bySquares(const Loss& /*loss*/, double /*shape*/, const Model& model,
                              std::size_t mode, const Job& job) {
  return model.sliceSquares(mode, job);
}

/// A slice's sum of m, times the mean of loss / m over cells that are drawn in proportion to m.
std::vector<double> bySample(const Loss& loss, double shape, const Model& model, std::size_t mode,
                             const Job& job) {
  constexpr std::size_t kDraws = 1'000'000;
  const auto& rates = dynamic_cast<const CpModel&>(model);
  const DrawnCells cells = drawCells(rates.weights, rates.factors, kDraws, 1);
  std::vector<double> sums = rates.sliceSums(mode);
  std::vector<std::array<double, 2>> means(sums.size());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    job.throwIfStopped();
    const std::array cell = cells.at(k);
    const double m = std::max(rates.valueAt(cell), kLeastRate);
    means[cell[mode]][0] += loss.value(0, m, shape) / m;
    ++means[cell[mode]][1];
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] *= means[i][1] > 0 ? means[i][0] / means[i][1] : 2;
  return sums;
}

constexpr const char* kDevianceRoot = "the signed root of the deviance";

}  // namespace

const Loss kSquaredError{"Squared error",
                         "the value less the model’s",
                         -HUGE_VAL,
                         [](double x, double m, double /*shape*/) { return x - m; },
                         [](double x, double m, double /*shape*/) { return Slopes{m, x}; },
                         bySquares};

const Loss kHuberLoss{
    "Huber loss",
    "the value less the model’s, damped beyond Huber’s threshold",
    -HUGE_VAL,
    [](double x, double m, double delta) {
      return std::abs(x - m) <= delta ? x - m
                                      : signedRoot(delta * (std::abs(x - m) - delta / 2), x - m);
    },
    [](double x, double m, double delta) { return Slopes{std::clamp(m - x, -delta, delta), 0}; },
    bySquares};

const Loss kPoissonDeviance{
    "Deviance",
    kDevianceRoot,
    0,
    [](double x, double m, double /*shape*/) { return signedRoot(surprise(x, m) - x + m, x - m); },
    [](double x, double m, double /*shape*/) { return Slopes{1, ratio(x, m)}; },
    [](const Loss& /*loss*/, double /*shape*/, const Model& model, std::size_t mode,
       const Job& /*job*/) {
      std::vector<double> sums = dynamic_cast<const CpModel&>(model).sliceSums(mode);
      for (double& sum : sums) sum *= 2;
      return sums;
    }};

const Loss kBernoulliDeviance{
    "Deviance",
    kDevianceRoot,
    0,
    [](double x, double m, double /*shape*/) {
      return signedRoot(std::log1p(x > 0 ? 1 / std::max(m, kLeastRate) : m), x - 0.5);
    },
    [](double x, double m, double /*shape*/) { return Slopes{1 / (1 + m), ratio(x, m)}; },
    bySample};

const Loss kNegativeBinomialDeviance{
    "Deviance",
    kDevianceRoot,
    0,
    [](double x, double m, double r) {
      return signedRoot(surprise(x, m) - (x + r) * std::log1p((x - m) / (m + r)), x - m);
    },
    [](double x, double m, double r) { return Slopes{(x + r) / (m + r), ratio(x, m)}; },
    bySample};

const Loss kGammaDeviance{"Deviance",
                          kDevianceRoot,
                          0,
                          [](double x, double m, double /*shape*/) {
                            const double share =
                                x > 0 ? x / std::max(m, kLeastRatio * x) : kLeastRatio;
                            return signedRoot(share - std::log(share) - 1, x - m);
                          },
                          [](double x, double m, double /*shape*/) {
                            const double inverse = 1 / std::max(m, 1e-15);
                            return Slopes{inverse, x * inverse * inverse};
                          },
                          bySample};

}  // namespace fibra
