#pragma once

#include "fibra/gpu/products/conveyor.hpp"
#include "fibra/gpu/products/products.hpp"

namespace fibra::gpu {

/// The most that a tile of a sparse matrix may hold.
struct TileLimits {
  std::uint64_t rows = UINT64_MAX;
  std::uint64_t entries = UINT64_MAX;
  /// If not 0, a tile has this many distinct columns, and their dense rows are gathered for it.
  std::uint64_t columns = 0;
};

/// How an SpMM or an SDDMM is cut, from its sizes alone. The dense operands go in panels of
/// `width` columns. For each, the sparse matrix goes in tiles, with their rows of C or X.
class SparsePlan {
 public:
  /// Throws `DoesNotFit`.
  SparsePlan(const ProductContext& context, const ProductSizes& sizes);

  /// Settles whether tiles of these bytes, in all and at most, stay on the device.
  void placeTiles(std::uint64_t allBytes, std::uint64_t largestBytes);
  MemoryPlan summary() const;

  std::uint64_t wholeWidth;
  std::uint64_t width;
  TileLimits limits;
  BufferPlan right;    ///< B or Y.
  BufferPlan left;     ///< C or X.
  BufferPlan sampled;  ///< The result of an SDDMM.
  BufferPlan tiles;    ///< One buffer holds them all.

 private:
  std::uint64_t rowBytes(std::uint64_t columns) const;
  std::uint64_t denseBytes() const { return right.total() + left.total() + sampled.total(); }
  std::uint64_t itemsInLaunch(const Device& device) const;
  bool planResident(const Device& device);
  void planRight();
  void planTiles(std::uint64_t inLaunch);

  ProductSizes sizes_;
  std::uint64_t rightRows_;
  std::uint64_t valueBytes_;
  std::uint64_t available_;
  bool streamed_ = false;
};

}  // namespace fibra::gpu
