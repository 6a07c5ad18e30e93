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
  /// The workspace's factors are the start. `tensorNorm` is that of the scaled tensor.
  AlsState(CpWorkspace& workspace, std::size_t order, Precision precision, double tensorNorm,
           Trace* trace);

  /// Solves for one factor with the others fixed. After any update the model and fit are whole.
  /// Returns whether the normal equations were singular.
  bool update(std::size_t mode);

  /// Improves one factor from its present values by `sweeps` of HALS. If there are no weights yet,
  /// call `weigh` first.
  void updateNonNegative(std::size_t mode, std::size_t sweeps);
  /// Gives the components the multiple of these weights that fits best. It takes the mode's MTTKRP.
  void weigh(std::size_t mode, std::vector<double> weights);

  /// The weights of the stored factors.
  std::vector<double> storedWeights() const;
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
  void reviveColumns(std::size_t mode);
  void keepNormsNearOne(std::size_t mode);

  CpWorkspace& workspace_;
  Trace* trace_;
  double tensorNorm_;
  double cutoff_;
  std::vector<Factor> factors_;
  std::vector<double> weights_;
  double fit_ = 0;
  std::uint64_t revivals_ = 0;
};

}  // namespace fibra
