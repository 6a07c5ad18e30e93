#include "fibra/table/label_order.hpp"

#include <tbb/parallel_sort.h>

#include <bit>
#include <limits>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/table/cell_text.hpp"
#include "fibra/table/readings.hpp"

namespace fibra::table {
namespace {

constexpr double kAfterAll = std::numeric_limits<double>::infinity();

/// Nothing unless one way reads all labels, but for those such as NA.
template <class Read>
std::vector<double> valuesOf(std::span<const std::string_view> labels, Read read) {
  Ways ways = kAllWays;
  for (const std::string_view label : labels) {
    if (!isMissing(label)) ways &= read(label).likely;
    if (ways == 0) return {};
  }
  std::vector<double> values;
  values.reserve(labels.size());
  for (const std::string_view label : labels)
    values.push_back(isMissing(label) ? kAfterAll : read(label).values[std::countr_zero(ways)]);
  return values;
}

}  // namespace

LabelOrder orderLabels(std::span<const std::string_view> labels) {
  std::vector<double> values = valuesOf(labels, numberReadings);
  if (values.empty()) values = valuesOf(labels, timeReadings);
  std::vector<std::string> keys(labels.size());
  parallelBlocks(keys.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) keys[k] = sortKey(labels[k]);
  });

  LabelOrder order{std::vector<Index>(labels.size())};
  std::iota(order.sorted.begin(), order.sorted.end(), 0);
  tbb::parallel_sort(order.sorted, [&](Index a, Index b) {
    if (!values.empty() && values[a] != values[b]) return values[a] < values[b];
    if (const int natural = compareNaturally(keys[a], keys[b])) return natural < 0;
    return keys[a] != keys[b] ? keys[a] < keys[b] : labels[a] < labels[b];
  });
  for (std::size_t k = 1; k < labels.size(); ++k) {
    const Index a = order.sorted[k - 1];
    const Index b = order.sorted[k];
    if (keys[a] == keys[b] && folded(labels[a]) == folded(labels[b]) && order.twinCount++ == 0)
      order.twins = {a, b};
  }
  return order;
}

}  // namespace fibra::table
