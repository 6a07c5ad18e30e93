#pragma once

#include "fibra/decompose/cp/entry_passes.hpp"
#include "fibra/decompose/cp/fitting.hpp"
#include "fibra/decompose/cp/row_equations.hpp"

namespace fibra {

/// Huber's loss by reweighted least squares. Its threshold is `kThreshold` times the noise σ, which
/// lowers loss / 2σ + `kNoiseTerm` n σ with it (Huber's second proposal). Absent zeros count by
/// their squares.
class HuberErrors {
 public:
  /// It keeps 95% of the efficiency of least squares in Gaussian noise, whose σ that term then
  /// estimates.
  static constexpr double kThreshold = 1.345;
  static constexpr double kNoiseTerm = 0.355;

  HuberErrors(const CpProblem& problem, double valueScale, const Job& job);

  MemoryPlan plan() const { return passes_.plan(); }

  RowEquations of(std::size_t mode, std::span<const Matrix> factors, double noise) const;

  struct Sums {
    double noise = 0;
    double loss = 0;
    double squares = 0;
  };
  /// With the best noise for this model, which is sought from `noise` on. `modelSquare` is ‖M‖²,
  /// and `penalty` adds to the loss in that search.
  Sums measure(std::span<const Matrix> factors, double modelSquare, double penalty,
               double noise) const;

 private:
  EntryPasses passes_;
  double valueScale_;
  bool hasZeros_;
};

}  // namespace fibra
