#include "fibra/cpu/products/column_panels.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cpu/caches.hpp"
#include "fibra/cpu/products/products.hpp"

namespace fibra::cpu {
namespace {

/// A task multiplies about this many numbers, in some 50 µs.
constexpr std::uint64_t kTaskProducts = 1 << 18;
/// What an entry costs beside its columns.
constexpr std::uint64_t kEntryCost = 8;

}  // namespace

ColumnPanels::ColumnPanels(const Needs& needs, const ProductSetup& setup)
    : width(needs.width), panelWidth(std::max<std::uint64_t>(width, 1)) {
  const std::uint64_t columnBytes =
      setup.precision == Precision::Float32 ? needs.denseRows * sizeof(float) : 0;
  if (columnBytes > 0) {
    const std::uint64_t fixed = needs.resultBytes + needs.workBytes;
    const std::uint64_t room = std::max(memoryFor(setup), fixed) - fixed;
    panelWidth = std::clamp<std::uint64_t>(room / columnBytes, 1, panelWidth);
  }
  const std::uint64_t count = (width + panelWidth - 1) / panelWidth;
  plan = checkedPlan(needs.resultBytes, needs.workBytes + columnBytes * panelWidth, setup,
                     count > 1 ? formatted("rows cut by entries, {} panels of columns", count)
                               : "rows cut by entries");
  plan.streamed = count > 1;
}

void ColumnPanels::forEach(const std::function<void(std::size_t, std::size_t)>& panel) const {
  for (std::size_t column = 0; column < width; column += panelWidth) {
    panel(column, std::min(panelWidth, width - column));
  }
}

std::uint64_t ColumnPanels::taskEntries(std::size_t rows) const {
  return kTaskProducts / (rows * (panelWidth + kEntryCost)) + 1;
}

bool ColumnPanels::outgrowsCache(std::uint64_t rows, std::size_t valueBytes) const {
  return rows * panelWidth * valueBytes > caches().second;
}

Columns<const double> columnsOf(DenseView matrix, std::size_t column, std::size_t /*width*/,
                                Buffer<double>& /*copy*/, const Job& /*job*/) {
  return {matrix.rows > 0 ? matrix.values + column : nullptr, matrix.columns};
}

Columns<const float> columnsOf(DenseView matrix, std::size_t column, std::size_t width,
                               Buffer<float>& copy, const Job& job) {
  copy.resize(matrix.rows * width);
  const TraceScope scope(job.trace, {.name = "Convert to FP32",
                                     .kind = EventKind::Copy,
                                     .bytes = copy.size() * (sizeof(double) + sizeof(float))});
  parallelBlocks(matrix.rows, kTaskProducts / 4 / width + 1,
                 [&](std::size_t begin, std::size_t end) {
                   for (std::size_t i = begin; i < end; ++i) {
                     std::copy_n(matrix.row(i) + column, width, &copy[i * width]);
                   }
                 });
  return {copy.data(), width};
}

}  // namespace fibra::cpu
