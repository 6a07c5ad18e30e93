#pragma once

#include "fibra/decompose/cp/fitting.hpp"
#include "fibra/decompose/cp/row_equations.hpp"

namespace fibra {

/// A coupled data set within a fit. Its own factors follow from the shared ones, so a search need
/// not keep them.
class Coupling {
 public:
  /// `problem` is the whole fit's, whose values have been brought to a mean square of 1.
  Coupling(const CoupledData& data, const CpProblem& problem, const Job& job);

  /// Of its values, as they are weighted.
  double squares() const { return squares_; }
  /// After the last `follow`.
  double misfit() const { return misfit_; }

  /// Improves its own factors. With `afresh` it finds them from nothing.
  void follow(const std::vector<Matrix>& shared, bool afresh);
  /// Adds its part, if it has that mode.
  void addTo(RowEquations& equations, const std::vector<Matrix>& shared, std::size_t mode);

  /// With the finished model's loadings in the shared modes.
  CpModel modelBeside(const CpModel& finished);

 private:
  std::vector<const Matrix*> factorsWith(const std::vector<Matrix>& shared) const;

  const CoupledData& data_;
  std::vector<std::optional<std::size_t>> shared_;
  Shape shape_;
  double scale_ = 1;
  double squares_ = 0;
  double misfit_ = 0;
  bool nonNegative_ = false;
  std::unique_ptr<SquaredErrors> errors_;
  std::vector<Matrix> own_;  ///< Empty for a shared mode.
};

}  // namespace fibra
