#pragma once

#include "fibra/decompose/cp/column_shapes.hpp"
#include "fibra/decompose/cp/row_equations.hpp"
#include "fibra/decompose/cp_als.hpp"

namespace fibra {

/// A fit's constraints. Each penalty is on a whole component, so that no scaling of its columns
/// escapes it. With w its norm over the known cells and û a column of norm 1, smoothing adds λ w²
/// ‖D û‖² to the squared error, and sparsity 2 λ σ w ‖û‖₁, where σ is the noise.
class Constraints {
 public:
  /// `known` is the share of the cells that are fitted.
  Constraints(const CpOptions& options, const Shape& shape, double known);

  /// Whether they have been given their strengths.
  bool areSettled() const { return settled_; }
  void forget() { settled_ = false; }
  /// From a rough model without them: chooses the strengths, unless that is done, and turns valleys
  /// into peaks.
  void settle(std::vector<Matrix>& factors);

  /// Improves a factor. Without `noise`, only non-negativity applies.
  void update(std::vector<Matrix>& factors, std::size_t mode, const RowEquations& equations,
              std::optional<double> noise) const;

  struct Sums {
    double smoothing = 0;
    double sparsity = 0;  ///< Σ λ w ‖û‖₁
  };
  Sums penalties(std::span<const Matrix> factors) const;

  std::vector<AppliedConstraint> applied(const Modes& modes) const;

 private:
  struct OfMode {
    std::optional<Roughness> roughness{};
    double smooth = 0;
    double sparse = 0;
    bool unimodal = false;
  };

  /// One mode's λ ‖D û‖² and λ ‖û‖₁ for each column.
  std::vector<Sums> measure(const Matrix& factor, std::size_t mode) const;

  const CpOptions& options_;
  double known_;
  std::vector<OfMode> modes_;
  bool settled_ = false;
};

/// Coordinate descent over the columns (HALS). `complete` adds to column r's problem.
void descendColumns(Matrix& factor, const RowEquations& equations, std::span<const double> ridges,
                    const std::function<void(ColumnProblem&, std::size_t r)>& complete);

}  // namespace fibra
