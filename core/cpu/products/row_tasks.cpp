#include "fibra/cpu/products/row_tasks.hpp"

#include <algorithm>

#include "fibra/base/trace.hpp"
#include "fibra/cpu/products/products.hpp"
#include "fibra/tensor/row_split.hpp"

namespace fibra::cpu {
namespace {

/// What a row costs beside its entries.
constexpr std::uint64_t kRowCost = 4;

}  // namespace

RowTasks::RowTasks(std::span<const std::uint64_t> offsets, std::uint64_t taskEntries, Trace* trace)
    : offsets_(offsets) {
  const TraceScope scope(trace, {.name = "Plan rows", .bytes = offsets.size_bytes()});
  const auto work = [&](std::size_t first, std::size_t end) {
    return offsets[end] - offsets[first] + (end - first) * kRowCost;
  };
  const std::size_t rows = offsets.size() - 1;
  const std::uint64_t partEntries = (taskEntries / kSegmentEntries + 1) * kSegmentEntries;
  for (std::size_t first = 0, end = 0; first < rows; first = end) {
    for (end = first + 1; end < rows && work(first, end + 1) <= taskEntries;) ++end;
    if (work(first, end) <= 2 * partEntries) {
      tasks_.push_back({first, end});
      continue;
    }
    for (std::uint64_t e = offsets[first]; e < offsets[end]; e += partEntries) {
      tasks_.push_back({first, first, {e, std::min(e + partEntries, offsets[end])}, parts_++});
    }
  }
}

void RowTasks::run(const Sum& sum, Columns<double> result, std::size_t width,
                   const Job& job) const {
  const auto firstRowOf = [&](const Task& task) {
    return result.values + task.firstRow * result.stride;
  };
  Buffer<double> partSums(parts_ * width);
  runTasks(job, "Multiplying", tasks_.size(), [&](std::size_t index) {
    const Task& task = tasks_[index];
    if (task.isPart()) return sum(task.part, {&partSums[task.partNumber * width], width});
    sum(offsets_.subspan(task.firstRow, task.endRow - task.firstRow + 1),
        {firstRowOf(task), result.stride});
  });
  for (const Task& task : tasks_) {
    if (!task.isPart()) continue;
    double* row = firstRowOf(task);
    if (task.part[0] == offsets_[task.firstRow]) std::fill_n(row, width, 0.0);
    for (std::size_t j = 0; j < width; ++j) row[j] += partSums[task.partNumber * width + j];
  }
}

}  // namespace fibra::cpu
