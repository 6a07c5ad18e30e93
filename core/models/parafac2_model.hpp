#pragma once

#include "fibra/models/model.hpp"
#include "fibra/records/table.hpp"

namespace fibra {

/// CP of three modes, in which each slice k of one has its own loadings B_k of another, all with
/// the same B_kᵀB_k: M[k, i, j] = Σ_r weights[r] · A(k, r) · B_k(i, r) · C(j, r). The factor of the
/// varying mode is the mean of the B_k that have a row.
class Parafac2Model final : public Model {
 public:
  static const ModelKind kKind;

  /// The parts are the weights; the modes of the slices and of the profiles, from 1; the slice of
  /// each row of the profiles, and its index, from 1 and sorted; and those rows. Throws unless they
  /// suit each other.
  Parafac2Model(Modes ownModes, std::vector<Matrix> ownFactors, std::vector<Buffer<double>> parts);

  const ModelKind& kind() const override { return kKind; }
  std::vector<std::span<const double>> partValues() const override {
    return {parts_.begin(), parts_.end()};
  }
  double valueAt(std::span<const Index> cell) const override;
  std::vector<double> sliceSquares(std::size_t mode, const Job& job) const override;
  ModelPtr withFactors(Modes otherModes, std::vector<Matrix> otherFactors) const override;

  std::size_t rank() const { return parts_[0].size(); }
  std::span<const double> weights() const { return parts_[0]; }
  std::size_t slicesMode() const { return static_cast<std::size_t>(parts_[1][0]) - 1; }
  std::size_t varyingMode() const { return static_cast<std::size_t>(parts_[1][1]) - 1; }
  std::size_t sharedMode() const { return 3 - slicesMode() - varyingMode(); }

  std::size_t profileRows() const { return parts_[2].size(); }
  Index sliceOf(std::size_t row) const { return static_cast<Index>(parts_[2][row] - 1); }
  Index indexOf(std::size_t row) const { return static_cast<Index>(parts_[3][row] - 1); }
  std::span<const double> profile(std::size_t row) const {
    return std::span(parts_[4]).subspan(row * rank(), rank());
  }

 private:
  std::vector<Buffer<double>> parts_;
};

/// A row for each index that a slice has: the two labels, and each component's loading.
Table profileTable(const std::shared_ptr<const Parafac2Model>& model,
                   std::span<const std::string> titles);

}  // namespace fibra
