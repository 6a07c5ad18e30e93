#include "fibra/view/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fibra/tensor/scan.hpp"

namespace fibra {
namespace {

/// Below this, doubles hold the halves between whole numbers.
constexpr double kLargestWholeNumber = 1e15;

Histogram emptyHistogram(const Statistics& statistics, std::size_t mostBins) {
  const double low = statistics.minimum;
  const double high = statistics.maximum;
  if (statistics.wholeNumbers && statistics.largestMagnitude() < kLargestWholeNumber) {
    const double width = std::ceil((high - low + 1) / static_cast<double>(mostBins));
    const double bins = std::ceil((high - low + 1) / width);
    return {low - 0.5, low - 0.5 + bins * width, true,
            std::vector<std::uint64_t>(static_cast<std::size_t>(bins))};
  }
  if (low == high) {
    const double margin = std::abs(low) / 100;
    constexpr double kLargest = std::numeric_limits<double>::max();
    return {std::max(low - margin, -kLargest), std::min(high + margin, kLargest), false, {0}};
  }
  return {low, high, false, std::vector<std::uint64_t>(mostBins)};
}

}  // namespace

double shareBetween(double value, double low, double high) {
  if (low == high) return 0.5;
  const double size = std::max(std::abs(low), std::abs(high));
  return (value / size - low / size) / (high / size - low / size);
}

double Histogram::edge(std::size_t bin) const {
  return std::lerp(low, high, static_cast<double>(bin) / static_cast<double>(counts.size()));
}

Histogram makeHistogram(std::span<const double> values, const Statistics& statistics,
                        std::size_t mostBins, const Job& job) {
  Histogram histogram = emptyHistogram(statistics, mostBins);
  const std::size_t bins = histogram.counts.size();
  std::vector counts(partsFor(values.size(), bins), histogram.counts);
  scan(values.size(), counts.size(), job,
       [&](std::size_t part, std::size_t begin, std::size_t end) {
         for (std::size_t e = begin; e < end; ++e) {
           const double bin = shareBetween(values[e], histogram.low, histogram.high) * bins;
           if (std::isfinite(bin))
             ++counts[part][static_cast<std::size_t>(std::clamp(bin, 0.0, bins - 1.0))];
         }
       });
  for (const auto& part : counts) {
    for (std::size_t bin = 0; bin < bins; ++bin) histogram.counts[bin] += part[bin];
  }
  return histogram;
}

}  // namespace fibra
