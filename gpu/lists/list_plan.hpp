#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fibra/gpu/gpu_backend.hpp"

namespace fibra::gpu {

/// Neighbouring modes. Their tuples are all combinations of their indices, whether they occur or
/// not.
struct ModeRun {
  unsigned first = 0;
  unsigned count = 1;

  bool holds(unsigned mode) const { return mode - first < count; }
  /// At most 2³².
  std::uint64_t tuples(const Shape& shape) const;
};

/// The runs that index one sorted copy of the entries: its rows, its fibres, and its other tables.
using CopyKeys = std::vector<ModeRun>;

/// A tensor as lists that are sorted by their output rows.
struct ListPlan {
  /// One for each mode that may be asked for. Or, if it is split, one for each side, which gathers
  /// from the other. An array has those keys, but no such copies.
  std::vector<CopyKeys> copies;
  GpuLayout layout = GpuLayout::Sorted;
  std::uint64_t listBytes = 0;     ///< All lists, and the sides' tables.
  std::uint64_t sortingBytes = 0;  ///< Only while they are built.
  double cost = 0;                 ///< The bytes that a sweep over all modes asks for.
  std::string description;
};

struct ListSizes {
  const Shape& shape;
  std::uint64_t entries;
  std::uint64_t valueBytes;
  std::uint64_t rowBytes;
};

/// What sorting on the device takes beside the sorted copies. Nothing where it cannot be done: for
/// no entries, or for 2³¹ or more.
std::optional<std::uint64_t> sorterBytes(std::size_t order, std::uint64_t entries,
                                         std::uint64_t valueBytes);

/// Sorted copies, and each split that has few tuples, also as an array if that is not mostly empty;
/// or else the one copy for `onlyMode`.
std::vector<ListPlan> listPlans(const ListSizes& sizes, std::optional<unsigned> onlyMode);

}  // namespace fibra::gpu
