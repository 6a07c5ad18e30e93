#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "fibra/table/spec.hpp"

/// Bins are numbered so that neighbours differ by 1.
namespace fibra::table {

using BinNumber = std::int64_t;

inline constexpr BinNumber kMostBins = 10'000'000;

/// Of seconds from 1970 on the local clock. Weeks start on Monday. `width` is a `Duration`'s.
BinNumber binOfTime(Bin bin, double seconds, double width = 1);
/// A bin holds its lower edge. Nothing for a number that has no bin.
std::optional<BinNumber> binOfNumber(const ModeSpec& mode, double number);

/// The first and last bin of a cycle, which is always shown whole.
std::optional<std::pair<BinNumber, BinNumber>> cycleOf(Bin bin);

/// The bin of a cycle that has this label.
std::optional<BinNumber> binOfLabel(const ModeSpec& mode, std::string_view label);

/// Where the bin starts.
std::string labelOf(const ModeSpec& mode, BinNumber number);

}  // namespace fibra::table
