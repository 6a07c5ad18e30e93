#pragma once

#include "fibra/models/model.hpp"

namespace fibra {

/// M[i, j, …] = Σ_{p, q, …} core[p, q, …] · factors[0](i, p) · factors[1](j, q) · …
/// A fitted model's factors have orthonormal columns, in falling order of what they explain.
class TuckerModel final : public Model {
 public:
  static const ModelKind kKind;

  TuckerModel() = default;
  TuckerModel(Modes ownModes, Buffer<double> ownCore, std::vector<Matrix> ownFactors)
      : Model(std::move(ownModes), std::move(ownFactors)), core(std::move(ownCore)) {}

  const ModelKind& kind() const override { return kKind; }
  std::vector<std::span<const double>> partValues() const override { return {core}; }
  double valueAt(std::span<const Index> cell) const override;
  std::vector<double> sliceSquares(std::size_t mode, const Job& job) const override;

  /// The norm of each of the core's slices along a mode: the weight of each of that mode's columns.
  std::vector<double> sliceNorms(std::size_t mode) const;

  Buffer<double> core;  ///< Of the shape `ranks()`, with the last mode varying fastest.
};

using TuckerPtr = std::shared_ptr<const TuckerModel>;

}  // namespace fibra
