#pragma once

#include <array>
#include <span>
#include <vector>

namespace fibra {

/// The second differences of a column at its labels' distances, in units of their mean spacing.
class Roughness {
 public:
  /// Evenly spaced, unless there is a rising position for each row.
  Roughness(std::size_t rows, std::span<const double> positions);

  /// ‖D a‖²
  double of(std::span<const double> column) const;
  /// DᵀD a
  std::vector<double> gradient(std::span<const double> column) const;

  /// Solves (diag(`diagonal`) + `strength` DᵀD) a = b for any b.
  class Solver {
   public:
    Solver(const Roughness& roughness, std::span<const double> diagonal, double strength);
    void solve(std::span<double> right) const;

   private:
    std::vector<std::array<double, 3>> bands_;  ///< Of L D Lᵀ: D, and the two elements below it.
  };

  /// The strength that generalised cross-validation picks for these noisy columns.
  double strengthFor(const std::vector<std::vector<double>>& columns) const;

 private:
  std::size_t rows_;
  std::vector<std::array<double, 3>> stencils_;
};

/// The problem of one column a: to lower Σ (½ d a² − t a) + ½ `smoothing` ‖D a‖² + `shrinking`
/// ‖a‖₁.
struct ColumnProblem {
  std::vector<double> d;
  std::vector<double> t;
  const Roughness* roughness = nullptr;
  double smoothing = 0;
  double shrinking = 0;
  bool nonNegative = false;
  bool unimodal = false;

  /// Exact, unless smoothing meets another constraint. Then it improves on the column as it is.
  void solve(std::span<double> column) const;
};

/// The nearest that rises and then falls, by weighted least squares. Returns the squared error.
double makeUnimodal(std::span<double> values, std::span<const double> weights);

}  // namespace fibra
