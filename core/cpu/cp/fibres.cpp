#include "fibra/cpu/cp/fibres.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "fibra/base/parallel.hpp"

namespace fibra::cpu {
namespace {

/// Calls `use(first entry, count)` for each fibre.
template <class Use>
void forEachFibre(EntryRange entries, std::size_t width, const Index* indices, Use use) {
  std::uint64_t first = entries.begin;
  for (std::uint64_t e = first + 1; e <= entries.end; ++e) {
    bool ends = e == entries.end;
    for (std::size_t k = 0; k + 1 < width; ++k)
      ends |= indices[e * width + k] != indices[first * width + k];
    if (!ends) continue;
    use(first, e - first);
    first = e;
  }
}

/// Fibres are mostly all short or all long, and a look at the start of each task tells which.
bool mayPay(std::span<const std::uint64_t> offsets, std::span<const Task> tasks, std::size_t width,
            const Index* indices) {
  std::uint64_t entries = 0;
  std::uint64_t fibres = 0;
  for (const Task& task : tasks) {
    const std::uint64_t first = offsets[task.firstRow];
    const std::uint64_t count = (offsets[task.endRow] - first + 15) / 16;
    entries += count;
    forEachFibre({first, first + count}, width, indices, [&](auto, auto) { ++fibres; });
  }
  return fibresPay(entries, fibres / 2, width);
}

}  // namespace

bool fibresPay(std::uint64_t entries, std::uint64_t fibres, std::size_t width) {
  constexpr std::uint64_t kGathersOfALoop = 3;
  return entries <= std::numeric_limits<std::uint32_t>::max() &&
         (entries - fibres) * (width - 1) > kGathersOfALoop * fibres;
}

template <class Value>
std::optional<Fibres> gatherFibres(std::span<const std::uint64_t> offsets,
                                   std::span<const Task> tasks, std::size_t width,
                                   const Index* indices, Value* values) {
  if (!mayPay(offsets, tasks, width, indices)) return std::nullopt;
  Fibres fibres;
  fibres.offsets.assign(offsets.size(), 0);
  parallelFor(tasks.size(), [&](std::size_t index) {
    for (std::size_t row = tasks[index].firstRow; row < tasks[index].endRow; ++row) {
      std::uint64_t count = 0;
      forEachFibre({offsets[row], offsets[row + 1]}, width, indices, [&](auto, auto) { ++count; });
      fibres.offsets[row + 1] = count;
    }
  });
  std::partial_sum(fibres.offsets.begin(), fibres.offsets.end(), fibres.offsets.begin());
  const std::uint64_t count = fibres.offsets.back();
  if (!fibresPay(offsets.back(), count, width)) return std::nullopt;

  fibres.starts.resize(count + 1);
  fibres.starts.back() = static_cast<std::uint32_t>(offsets.back());
  fibres.shared.resize((count + kPrefetchEntries) * (width - 1));
  fibres.last.resize(offsets.back() + kPrefetchEntries);
  std::fill_n(&fibres.shared[count * (width - 1)], kPrefetchEntries * (width - 1), 0);
  std::fill_n(&fibres.last[offsets.back()], kPrefetchEntries, 0);
  parallelFor(tasks.size(), [&](std::size_t index) {
    std::vector<std::uint64_t> ofRow;  // Each fibre's length, and below that its start.
    std::vector<Value> oldValues;
    for (std::size_t row = tasks[index].firstRow; row < tasks[index].endRow; ++row) {
      ofRow.clear();
      forEachFibre({offsets[row], offsets[row + 1]}, width, indices,
                   [&](std::uint64_t first, std::uint64_t length) {
                     ofRow.push_back(length << 32 | first);
                   });
      std::ranges::sort(ofRow);
      oldValues.assign(values + offsets[row], values + offsets[row + 1]);
      std::uint64_t place = offsets[row];
      for (std::uint64_t fibre = fibres.offsets[row]; const std::uint64_t key : ofRow) {
        const std::uint64_t first = static_cast<std::uint32_t>(key);
        std::copy_n(indices + first * width, width - 1, &fibres.shared[fibre * (width - 1)]);
        fibres.starts[fibre++] = static_cast<std::uint32_t>(place);
        for (std::uint64_t e = first; e < first + (key >> 32); ++e, ++place) {
          fibres.last[place] = indices[e * width + width - 1];
          values[place] = oldValues[e - offsets[row]];
        }
      }
    }
  });
  return fibres;
}

template std::optional<Fibres> gatherFibres(std::span<const std::uint64_t>, std::span<const Task>,
                                            std::size_t, const Index*, float*);
template std::optional<Fibres> gatherFibres(std::span<const std::uint64_t>, std::span<const Task>,
                                            std::size_t, const Index*, double*);

}  // namespace fibra::cpu
