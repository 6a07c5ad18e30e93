#include "fibra/table/cells/label_order.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <unordered_map>

#include "fibra/base/parallel.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

constexpr double kAfterAll = std::numeric_limits<double>::infinity();

bool hasNoValue(std::string_view label) { return isMissing(label) || label == kBlankLabel; }

/// Nothing unless one way reads all labels, but for those such as NA.
template <class Read>
std::vector<double> valuesOf(std::span<const std::string_view> labels, Read read) {
  Ways ways = kAllWays;
  for (const std::string_view label : labels) {
    if (!hasNoValue(label)) ways &= read(label).likely;
    if (ways == 0) return {};
  }
  std::vector<double> values;
  values.reserve(labels.size());
  for (const std::string_view label : labels)
    values.push_back(hasNoValue(label) ? kAfterAll : read(label).values[std::countr_zero(ways)]);
  return values;
}

struct Ranked {
  std::uint64_t word = 0;
  Index label = 0;
};

/// As a word that sorts as the number does.
std::uint64_t wordOf(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return value < 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

/// Sorts by one word of the keys at a time, so that a comparison follows no pointer.
class Sorter {
 public:
  Sorter(std::span<const std::string_view> labels, const Job& job)
      : labels_(labels), keys_(labels.size()), job_(job) {
    parallelBlocks(keys_.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
      job.throwIfStopped();
      for (std::size_t k = begin; k < end; ++k) keys_[k] = sortKey(labels[k]);
    });
  }

  /// By their words, and equals by their keys from `offset` on.
  void sort(std::span<Ranked> items, std::size_t offset) {
    job_.throwIfStopped();
    tbb::parallel_sort(items, [](const Ranked& a, const Ranked& b) { return a.word < b.word; });
    for (auto first = items.begin(); first != items.end();) {
      const std::span equals(first, std::find_if(first, items.end(), [&](const Ranked& item) {
                               return item.word != first->word;
                             }));
      first += std::ssize(equals);
      if (equals.size() == 1) continue;
      if (loadWords(equals, offset)) {
        sort(equals, offset + sizeof(Ranked::word));
      } else {
        sortLookalikes(equals);
      }
    }
  }

  LabelOrder order;

 private:
  /// False if all the keys have ended.
  bool loadWords(std::span<Ranked> items, std::size_t offset) const {
    bool more = false;
    for (Ranked& item : items) {
      const std::string& key = keys_[item.label];
      more = more || offset < key.size();
      for (std::size_t k = offset; k < offset + sizeof(item.word); ++k)
        item.word = item.word << 8 | (k < key.size() ? static_cast<unsigned char>(key[k]) : 0);
    }
    return more;
  }

  void sortLookalikes(std::span<Ranked> items) {
    std::ranges::sort(items, {}, [&](const Ranked& item) {
      return std::pair(folded(labels_[item.label]), labels_[item.label]);
    });
    for (std::size_t k = 1; k < items.size(); ++k) {
      const std::pair pair(items[k - 1].label, items[k].label);
      if (folded(labels_[pair.first]) == folded(labels_[pair.second]) && order.twinCount++ == 0)
        order.twins = pair;
    }
  }

  std::span<const std::string_view> labels_;
  std::vector<std::string> keys_;
  const Job& job_;
};

/// Counts "tea" and "tea." as twins too.
void addStoppedTwins(std::span<const std::string_view> labels, LabelOrder& order) {
  std::unordered_map<std::string_view, Index> stopped;
  for (Index k = 0; k < labels.size(); ++k) {
    if (labels[k].ends_with('.')) stopped.emplace(labels[k].substr(0, labels[k].size() - 1), k);
  }
  for (Index k = 0; !stopped.empty() && k < labels.size(); ++k) {
    const auto twin = stopped.find(labels[k]);
    if (twin != stopped.end() && order.twinCount++ == 0) order.twins = {k, twin->second};
  }
}

}  // namespace

LabelOrder orderLabels(std::span<const std::string_view> labels, const Job& job) {
  std::vector<double> values = valuesOf(labels, numberReadings);
  if (values.empty())
    values = valuesOf(labels, [](std::string_view label) { return timeReadings(label); });
  std::vector<Ranked> items(labels.size());
  for (Index k = 0; k < items.size(); ++k) items[k] = {values.empty() ? 0 : wordOf(values[k]), k};
  Sorter sorter(labels, job);
  sorter.sort(items, 0);
  for (const Ranked& item : items) sorter.order.sorted.push_back(item.label);
  addStoppedTwins(labels, sorter.order);
  return std::move(sorter.order);
}

}  // namespace fibra::table
