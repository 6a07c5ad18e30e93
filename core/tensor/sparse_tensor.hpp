#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "fibra/base/buffer.hpp"
#include "fibra/base/job.hpp"
#include "fibra/tensor/compressed_rows.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

/// Entries in any order: entry e has the value `values[e]` at `indices[0][e]`, `indices[1][e]`, …
struct Coordinates {
  std::vector<Buffer<Index>> indices;
  Buffer<double> values;

  explicit Coordinates(std::size_t order = 0) : indices(order) {}
  void add(std::span<const Index> position, double value);
};

/// An immutable sparse tensor. Its entries are unique and sorted, with mode 0 varying slowest.
/// A stored value may be zero. A cell without an entry is zero, unless `absentUnknown`.
class SparseTensor {
 public:
  /// Sorts the entries and sums those at the same position. Throws if one lies outside `modes`.
  SparseTensor(Modes modes, Coordinates entries, const Job& job = {});

  /// With every cell stored, and the last mode varying fastest in `values`.
  static SparseTensor full(Modes modes, Buffer<double> values);
  /// The same without a copy. The values must not change while `owner` lasts.
  static SparseTensor borrowing(Modes modes, std::span<const double> values,
                                std::shared_ptr<const void> owner);
  /// A matrix. The caller vouches for the order and range of its columns.
  static SparseTensor fromRows(Modes modes, CompressedRows rows);

  /// Along other modes, without a copy. They have the same lengths, or as many cells if it is full.
  SparseTensor withModes(Modes modes) const;
  /// With other values at the same positions, which the two share.
  SparseTensor withValues(Buffer<double> values) const;
  /// A tensor that shares these entries, with that meaning for the other cells.
  SparseTensor withAbsentUnknown(bool unknown = true) const;
  bool sharesPositionsWith(const SparseTensor& other) const {
    return positions_ == other.positions_;
  }

  std::size_t order() const { return modes_.size(); }
  const Modes& modes() const { return modes_; }
  Shape shape() const { return shapeOf(modes_); }
  Index length(std::size_t mode) const { return modes_[mode].length; }
  /// Whether every cell is stored, so that `values()` is a dense array.
  bool isFull() const { return fillsShape(shape(), entryCount()); }
  /// Whether a cell without an entry is unknown, not zero.
  bool absentUnknown() const { return absentUnknown_; }
  bool hasUnknownCells() const { return absentUnknown_ && !isFull(); }

  /// Whether it was made by `full`, and so has no indices of its own.
  bool isArray() const { return indices_.back().empty() && isFull(); }

  std::size_t entryCount() const { return values_.size(); }
  /// Those that `full` and `fromRows` leave implied take memory only once they are asked for.
  std::span<const Index> indices(std::size_t mode) const {
    return indices_[mode].empty() ? impliedIndices(mode) : indices_[mode];
  }
  std::span<const double> values() const { return values_; }
  /// The entry's index in each mode, and then zeros.
  std::array<Index, kMaxOrder> position(std::size_t entry) const {
    std::array<Index, kMaxOrder> found{};
    for (std::size_t n = 0; n < order(); ++n) found[n] = indices(n)[entry];
    return found;
  }
  /// Where the entries of each index of mode 0 start, and then their count. Made on first use.
  std::span<const std::uint64_t> sliceOffsets() const;

 private:
  struct Positions;

  SparseTensor(Modes modes, std::shared_ptr<Positions> positions, Buffer<double> values);
  static std::shared_ptr<Positions> positionsOf(std::vector<Buffer<Index>> indices);
  static SparseTensor ordered(Modes modes, Coordinates entries, const Job& job);
  std::span<const Index> impliedIndices(std::size_t mode) const;

  Modes modes_;
  std::shared_ptr<Positions> positions_;
  std::shared_ptr<const void> ownValues_;
  std::vector<std::span<const Index>> indices_;
  std::span<const double> values_;
  bool absentUnknown_ = false;
};

using TensorPtr = std::shared_ptr<const SparseTensor>;

/// The tensor itself, if its absent cells already have that meaning.
TensorPtr withAbsentUnknown(const TensorPtr& tensor, bool unknown = true);

}  // namespace fibra
