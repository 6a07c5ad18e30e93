#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

/// Counts in equal bins from `low` to `high`.
struct Histogram {
  double low = 0;
  double high = 1;
  bool wholeNumbers = false;  ///< The edges lie halfway between whole numbers.
  std::vector<std::uint64_t> counts;

  /// The lower edge of the bin; that of `counts.size()` is `high`.
  double edge(std::size_t bin) const;
};

/// At most `mostBins` bins over the range that `statistics` gives for the values.
Histogram makeHistogram(std::span<const double> values, const Statistics& statistics,
                        std::size_t mostBins, const Job& job = {});

/// Where `value` lies from `low` (0) to `high` (1), without overflow or underflow.
double shareBetween(double value, double low, double high);

}  // namespace fibra
