#include "fibra/table/sums/cell_table.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
#include "fibra/table/sums/prefetch.hpp"

namespace fibra::table {
namespace {

constexpr std::uint64_t kNumberMask = (std::uint64_t{1} << 40) - 1;

std::uint64_t hashOf(const Index* position, std::size_t order) {
  std::uint64_t hash = 0;
  for (std::size_t n = 0; n < order; ++n) {
    hash = (hash + position[n] + 1) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  }
  return hash;
}

/// Calls `visit(k, hash)` for each position in turn, having fetched its slot ahead.
template <class Visit>
void forEachHashed(std::span<const Index> positions, std::size_t order,
                   const Buffer<std::uint64_t>& slots, Visit visit) {
  const std::size_t count = positions.size() / order;
  std::array<std::uint64_t, kFetchedTogether> hashes{};
  for (std::size_t first = 0; first < count; first += kFetchedTogether) {
    const std::size_t size = std::min(kFetchedTogether, count - first);
    for (std::size_t k = 0; k < size; ++k) {
      hashes[k] = hashOf(&positions[(first + k) * order], order);
      fetchAhead(&slots[hashes[k] & (slots.size() - 1)]);
    }
    for (std::size_t k = 0; k < size; ++k) visit(first + k, hashes[k]);
  }
}

}  // namespace

CellTable::CellTable(std::size_t order, Aggregate aggregate)
    : order_(order), aggregate_(aggregate) {}

void CellTable::reserve(std::size_t cells) {
  if (2 * cells <= slots_.size()) return;
  const std::size_t room = std::bit_ceil(cells);
  // Each cell takes two slots, its position, its count and its value.
  const std::uint64_t more = (room - slots_.size() / 2) * (32 + sizeof(Index) * order_);
  if (more > (64 << 20) && more > availableMemory()) {
    throw DoesNotFit(formatted(
        "The tensor has passed {} entries, and more do not fit in memory. Choose fewer modes or "
        "wider bins, or filter the rows.",
        formatCount(size())));
  }
  close();
  positions_.reserve(room * order_);
  rows_.reserve(room);
  slots_.assign(2 * room, 0);
  forEachHashed(positions_, order_, slots_, [&](std::size_t cell, std::uint64_t hash) {
    std::size_t at = hash;
    while (slots_[at & (slots_.size() - 1)] != 0) ++at;
    slots_[at & (slots_.size() - 1)] = (hash & ~kNumberMask) | (cell + 1);
  });
}

std::size_t CellTable::cellAt(const Index* position, std::uint64_t hash) {
  for (std::size_t at = hash;; ++at) {
    std::uint64_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0) {
      positions_.insert(positions_.end(), position, position + order_);
      rows_.push_back(0);
      slot = (hash & ~kNumberMask) | size();
      return size() - 1;
    }
    const std::size_t cell = (slot & kNumberMask) - 1;
    if ((slot ^ hash) <= kNumberMask &&
        std::equal(position, position + order_, &positions_[cell * order_]))
      return cell;
  }
}

void CellTable::add(std::span<const Index> positions, std::span<const double> values) {
  reserve(size() + positions.size() / order_);
  forEachHashed(positions, order_, slots_, [&](std::size_t row, std::uint64_t hash) {
    const std::size_t cell = cellAt(&positions[row * order_], hash);
    const bool first = rows_[cell]++ == 0;
    if (values.empty()) return;
    if (first) {
      values_.push_back(values[row]);
    } else if (aggregate_ == Aggregate::Min) {
      values_[cell] = std::min(values_[cell], values[row]);
    } else if (aggregate_ == Aggregate::Max) {
      values_[cell] = std::max(values_[cell], values[row]);
    } else {
      values_[cell] += values[row];
    }
  });
}

double CellTable::value(std::size_t cell) const {
  const auto rows = static_cast<double>(rows_[cell]);
  if (aggregate_ == Aggregate::Count) return rows;
  if (aggregate_ == Aggregate::Presence) return 1;
  return aggregate_ == Aggregate::Mean ? values_[cell] / rows : values_[cell];
}

}  // namespace fibra::table
