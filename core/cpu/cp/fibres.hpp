#pragma once

#include <optional>
#include <span>

#include "fibra/cpu/cp/tiles.hpp"

namespace fibra::cpu {

/// A row's entries that differ only in their last index are a fibre. They are summed before the
/// rows that they share are multiplied in.
struct Fibres {
  Buffer<std::uint64_t> offsets;  ///< Each row's first fibre, and then their number.
  Buffer<std::uint32_t> starts;   ///< Each fibre's first entry, and then their number.
  Buffer<Index> shared;           ///< Each fibre's indices but the last.
  Buffer<Index> last;             ///< Each entry's last index.
};

/// Whether `fibres` save enough of the entries' gathers to repay their own loops.
bool fibresPay(std::uint64_t entries, std::uint64_t fibres, std::size_t width);

/// Of entries that are grouped by row and sorted within it, or none if they would not pay. Each
/// row's fibres are sorted by length, so that the ends of their loops are predicted, and `values`
/// is reordered to match.
template <class Value>
std::optional<Fibres> gatherFibres(std::span<const std::uint64_t> offsets,
                                   std::span<const Task> tasks, std::size_t width,
                                   const Index* indices, Value* values);

}  // namespace fibra::cpu
