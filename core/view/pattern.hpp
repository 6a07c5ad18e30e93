#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fibra/tensor/scan.hpp"
#include "fibra/view/bins.hpp"
#include "fibra/view/index_order.hpp"

namespace fibra {

/// The entries that fall into one bin.
struct Tally {
  double sum = 0;
  std::uint64_t entries = 0;

  Tally& operator+=(const Tally& other) {
    sum += other.sum;
    entries += other.entries;
    return *this;
  }
  bool operator==(const Tally&) const = default;
};

struct PatternAxis {
  std::optional<std::size_t> mode{};  ///< Without one, all entries lie at position 0.
  Bins bins{};
  OrderPtr order{};
};

/// Reads an entry's position on an axis.
class Positions {
 public:
  Positions(const SparseTensor& tensor, const PatternAxis& axis)
      : indices_(axis.mode ? tensor.indices(*axis.mode).data() : nullptr),
        positionOf_(axis.order ? axis.order->positionOf.data() : nullptr) {}

  Index operator[](std::size_t entry) const {
    if (indices_ == nullptr) return 0;
    return positionOf_ != nullptr ? positionOf_[indices_[entry]] : indices_[entry];
  }

 private:
  const Index* indices_;
  const Index* positionOf_;
};

/// A tensor seen along two modes, with the others summed or sliced.
struct Pattern {
  Bins across;
  Bins down;
  std::vector<Tally> cells;  ///< Row by row.
  std::vector<Tally> columnTotals;
  std::vector<Tally> rowTotals;

  const Tally& at(std::size_t row, std::size_t column) const {
    return cells[row * across.count() + column];
  }
};

Pattern binPattern(const SparseTensor& tensor, const PatternAxis& across, const PatternAxis& down,
                   const Slices& slices = {}, const Job& job = {});

/// The totals along one mode.
std::vector<Tally> marginalOf(const SparseTensor& tensor, std::size_t mode, const Bins& bins,
                              const Job& job = {});

}  // namespace fibra
