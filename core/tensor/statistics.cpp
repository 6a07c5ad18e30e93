#include "fibra/tensor/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "fibra/base/parallel.hpp"

namespace fibra {
namespace {

constexpr std::size_t kSumBlock = 1 << 14;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Statistics blockStatistics(std::span<const double> values) {
  Statistics block{.entries = values.size(), .minimum = kInfinity, .maximum = -kInfinity};
  for (const double value : values) {
    block.sum += value;
    if (!std::isfinite(value)) {
      ++block.nonFinite;
      continue;
    }
    block.minimum = std::min(block.minimum, value);
    block.maximum = std::max(block.maximum, value);
    // Below 2⁵², adding 2⁵² rounds to a whole number. From there on every number is whole.
    const double magnitude = std::abs(value);
    block.wholeNumbers =
        block.wholeNumbers && (magnitude + 0x1p52 - 0x1p52 == magnitude || magnitude >= 0x1p52);
  }
  const double scale = unitScale(block.largestMagnitude());
  double squares = 0;
  for (const double value : values) squares += (value * scale) * (value * scale);
  block.norm = std::sqrt(squares) / scale;
  return block;
}

}  // namespace

Statistics statisticsOf(std::span<const double> values) {
  std::vector<Statistics> blocks((values.size() + kSumBlock - 1) / kSumBlock);
  parallelBlocks(values.size(), kSumBlock, [&](std::size_t begin, std::size_t end) {
    blocks[begin / kSumBlock] = blockStatistics(values.subspan(begin, end - begin));
  });
  Statistics total{.entries = values.size(), .minimum = kInfinity, .maximum = -kInfinity};
  for (const Statistics& block : blocks) {
    total.sum += block.sum;
    total.norm = block.nonFinite + total.nonFinite > 0 ? total.norm + block.norm
                                                       : std::hypot(total.norm, block.norm);
    total.minimum = std::min(total.minimum, block.minimum);
    total.maximum = std::max(total.maximum, block.maximum);
    total.wholeNumbers = total.wholeNumbers && block.wholeNumbers;
    total.nonFinite += block.nonFinite;
  }
  if (total.nonFinite == total.entries) total.minimum = total.maximum = 0;
  return total;
}

double density(const Shape& shape, std::uint64_t entries) {
  auto share = static_cast<double>(entries);
  for (const Index length : shape) share /= std::max<Index>(length, 1);
  return share;
}

double unitScale(double magnitude) {
  if (magnitude == 0 || !std::isfinite(magnitude)) return 1;
  return std::ldexp(1.0, -std::clamp(std::ilogb(magnitude), -1022, 1022));
}

}  // namespace fibra
