#pragma once

#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/sparse_tensor.hpp"
#include "fibra/tensor/statistics.hpp"

/// The start from the leading singular vectors of the unfoldings.
namespace fibra {

/// Some whole fibres of each mode, picked by their positions, with about 130,000 entries a mode.
/// Unlike single entries, they add no noise to the span of an unfolding. An entry that is far
/// larger than most has a better chance.
class FibreSample {
 public:
  /// Of a tensor with these statistics. `part` holds any of its entries, and must outlive this.
  FibreSample(const SparseTensor& part, const Statistics& whole);

  /// The entries that some mode has picked.
  Coordinates entries() const { return entriesAt(picked_); }
  /// A few thousand of those: the largest for one half, and the other half evenly from the rest.
  Coordinates tellingEntries() const;

  /// For each mode, up to so many leading left singular vectors of its unfolding, by subspace
  /// iteration. There are fewer where the unfolding has fewer.
  std::vector<Matrix> leadingVectors(const Shape& ranks) const;

 private:
  /// A hash of the entry's other indices.
  std::uint64_t fibreOf(std::size_t entry, std::size_t mode) const;
  /// The fibre's hash must be below this, as a share of its range, for the entry to be picked.
  double chanceOf(std::size_t entry) const;
  Coordinates entriesAt(std::span<const std::size_t> entries) const;
  Matrix leadingVectors(std::size_t mode, std::size_t rank) const;

  const SparseTensor& part_;
  std::vector<std::span<const Index>> indices_;
  double share_;
  double usualValue_;  ///< The root mean square.
  std::vector<std::size_t> picked_;
};

/// Orders each mode's vectors so that those of one column meet in these entries. In block-like
/// data the order by singular value differs from mode to mode.
void pairVectors(std::vector<Matrix>& vectors, const Coordinates& entries);

/// A starting factor of that rank: the vectors, and then random columns. Every element is
/// perturbed, as a zero could not grow. With `nonNegative`, a vector gives its larger signed part.
Matrix startFromVectors(const Matrix& vectors, std::size_t rank, bool nonNegative, double density,
                        std::uint64_t seed);

}  // namespace fibra
