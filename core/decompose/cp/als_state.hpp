#pragma once

#include <vector>

#include "fibra/compute/backend.hpp"

namespace fibra {

/// The host's side of one start of ALS: rank × rank algebra about factors that stay on the device.
///
/// The model is Σ_r weight_r ∘_n Û_n(:, r), where Û_n is the stored factor with unit columns. The
/// stored factors are never normalised by a pass of their own: their column norms come from the
/// Gram's diagonal and are folded into the next transform.
class AlsState {
 public:
  /// `tensorNorm` is that of the scaled tensor. Call `adopt` next.
  AlsState(CpWorkspace& workspace, std::size_t order, Precision precision, double tensorNorm,
           Trace* trace);

  /// Takes the workspace's factors as they are, with their weights. A start has weights of 0.
  void adopt(std::vector<double> storedWeights);

  /// Solves for one factor with the others fixed. After any update the model and fit are whole.
  /// Returns whether the normal equations were singular.
  bool update(std::size_t mode);
  /// Takes in that factor again, after it has gone on by `step` times the model's change.
  void relax(std::size_t mode, double step);

  /// Improves one factor from its present values by `sweeps` of HALS. If there are no weights yet,
  /// call `weigh` first.
  void updateNonNegative(std::size_t mode, std::size_t sweeps);
  /// Gives the components the multiple of these weights that fits best. It takes the mode's MTTKRP.
  void weigh(std::size_t mode, std::vector<double> weights);

  /// The weights of the stored factors.
  std::vector<double> storedWeights() const;
  const std::vector<double>& norms(std::size_t mode) const { return factors_[mode].norms; }
  double fit() const { return fit_; }

 private:
  struct Factor {
    std::vector<double> norms;  ///< Of the stored columns. 0 for a component that has died.
    Matrix cosines;             ///< ÛᵀÛ
  };

  static Factor describe(const Matrix& gram);
  /// The element-wise product of the cosines of every mode but `skipped`.
  Matrix cosineProduct(std::size_t skipped) const;
  std::vector<double> columnScales(const Matrix& transform) const;
  /// The product of the column norms of every mode but `skipped`.
  std::vector<double> normProduct(std::size_t skipped) const;
  /// Takes in a new factor, whose column r is `scales[r]` times the component's weighted one.
  void accept(std::size_t mode, const FactorUpdate& updated, std::span<const double> scales);
  /// From `inner_`, with the mode's cosines multiplied in last.
  void measureFit(std::size_t mode);
  void reviveColumns(std::size_t mode);
  void keepNormsNearOne(std::size_t mode);

  CpWorkspace& workspace_;
  Trace* trace_;
  double tensorNorm_;
  double cutoff_;
  std::vector<Factor> factors_;
  std::vector<double> weights_;
  double inner_ = 0;        ///< ⟨X, M⟩
  double innerBefore_ = 0;  ///< Before the last update.
  double fit_ = 0;
  std::uint64_t revivals_ = 0;
};

}  // namespace fibra
