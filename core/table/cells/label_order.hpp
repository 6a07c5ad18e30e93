#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra::table {

struct LabelOrder {
  std::vector<Index> sorted;  ///< Positions in the list of labels.
  /// The first two that differ only in letter case or the like, and how many such pairs there are.
  std::pair<Index, Index> twins{};
  std::size_t twinCount = 0;
};

/// Numbers by value, dates by time, then text naturally: "a9" before "a10", without regard to
/// letter case and accents.
LabelOrder orderLabels(std::span<const std::string_view> labels, const Job& job = {});

}  // namespace fibra::table
