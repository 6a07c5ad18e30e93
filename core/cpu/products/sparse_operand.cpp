#include <algorithm>

#include "fibra/base/trace.hpp"
#include "fibra/cpu/products/column_panels.hpp"
#include "fibra/cpu/products/products.hpp"
#include "fibra/cpu/products/row_tasks.hpp"

namespace fibra::cpu {
namespace {

ColumnPanels choosePanels(const ProductSizes& sizes, const ProductSetup& setup) {
  if (sizes.kernel == Kernel::Spmm) {
    return {{sizes.columns, sizes.inner, sizes.rows * sizes.columns * sizeof(double)}, setup};
  }
  return {{sizes.inner, sizes.rows + sizes.columns, sizes.leftEntries * sizeof(double)}, setup};
}

/// Whether nearly all of some sampled entries have a column at or just after one of the row before,
/// as in a mesh. Their rows of B are then in the cache, or on streams that the processor follows.
bool followsRowBefore(const SparseView& a) {
  constexpr std::size_t kSamples = 512;
  constexpr Index kNear = 4;
  std::size_t sampled = 0;
  std::size_t near = 0;
  for (std::uint64_t e = 0; e < a.entries(); e += a.entries() / kSamples | 1, ++sampled) {
    const auto rowStart = std::ranges::upper_bound(a.offsets, e) - 1;
    if (rowStart == a.offsets.begin()) continue;
    const std::span before = a.indices.subspan(rowStart[-1], rowStart[0] - rowStart[-1]);
    const auto after = std::ranges::upper_bound(before, a.indices[e]);
    near += static_cast<std::size_t>(after != before.begin() && a.indices[e] - after[-1] <= kNear);
  }
  return 5 * near > 4 * sampled;
}

template <class T>
class Operand final : public SparseOperand {
 public:
  Operand(Kernel kernel, const SparseView& a, ColumnPanels panels, Method method, const Job& job)
      : a_(a),
        panels_(std::move(panels)),
        taskEntries_(panels_.taskEntries()),
        banded_(followsRowBefore(a)),
        prefetch_(method == Method::Prefetching ||
                  (method != Method::NoPrefetching && panels_.outgrowsCache(a.columns, sizeof(T)) &&
                   !banded_)) {
    if (kernel == Kernel::Spmm) tasks_ = RowTasks(a.offsets, taskEntries_, job.trace);
  }

  MemoryPlan plan() const override { return panels_.plan; }

  void multiply(DenseView b, std::span<double> c, const Job& job) override {
    panels_.forEach([&](std::size_t column, std::size_t width) {
      Buffer<T> copy;
      const SpmmPanel<T> panel{a_, columnsOf(b, column, width, copy, job), width, prefetch_,
                               suitsStreaming(c, b.columns | column | width)};
      const TraceScope scope(job.trace, event("SpMM", width, a_.rows() * width * sizeof(double)));
      if (c.empty()) return;
      tasks_.run([&](auto bounds, Columns<double> to) { kernels_.spmm(panel, bounds, to); },
                 {&c[column], b.columns}, width, job);
    });
  }

  void sample(DenseView x, DenseView y, std::span<double> out, const Job& job) override {
    if (x.columns == 0)
      std::ranges::transform(a_.values, out.begin(), [](double s) { return s * 0; });
    panels_.forEach([&](std::size_t column, std::size_t width) {
      Buffer<T> copyOfX;
      Buffer<T> copyOfY;
      const SddmmPanel<T> panel{a_,
                                columnsOf(x, column, width, copyOfX, job),
                                columnsOf(y, column, width, copyOfY, job),
                                width,
                                prefetch_,
                                column == 0,
                                column + width == x.columns};
      const TraceScope scope(job.trace,
                             event("SDDMM", width, out.size_bytes() + x.rows * width * sizeof(T)));
      runTasks(job, "Multiplying", (out.size() + taskEntries_ - 1) / taskEntries_,
               [&](std::size_t task) {
                 kernels_.sddmm(panel, task * taskEntries_,
                                std::min<std::uint64_t>((task + 1) * taskEntries_, out.size()),
                                out.data());
               });
    });
  }

 private:
  /// Each entry gathers a row of `width`.
  TraceEvent event(const char* name, std::uint64_t width, std::uint64_t otherBytes) const {
    const std::uint64_t rowBytes = width * sizeof(T);
    return {
        .name = name,
        .bytes = compressedBytes(a_.rows(), a_.entries()) + a_.entries() * rowBytes + otherBytes,
        .flops = 2 * a_.entries() * width,
        .rereadBytes = (a_.entries() - std::min(a_.entries(), a_.columns)) * rowBytes,
        .tableBytes = banded_ ? 0 : a_.columns * rowBytes};
  }

  SparseKernels<T> kernels_ = sparseKernels<T>();
  SparseView a_;
  ColumnPanels panels_;
  std::uint64_t taskEntries_;
  bool banded_;
  bool prefetch_;
  RowTasks tasks_;
};

}  // namespace

MemoryPlan planSparseOperand(const ProductSizes& sizes, const ProductSetup& setup) {
  return choosePanels(sizes, setup).plan;
}

std::unique_ptr<SparseOperand> makeSparseOperand(Kernel kernel, const SparseView& a,
                                                 std::size_t width, const ProductSetup& setup,
                                                 Method method, const Job& job) {
  const ColumnPanels panels = choosePanels(
      kernel == Kernel::Spmm ? ProductSizes{kernel, a.rows(), a.columns, width, a.entries()}
                             : ProductSizes{kernel, a.rows(), width, a.columns, a.entries()},
      setup);
  if (setup.precision == Precision::Float32) {
    return std::make_unique<Operand<float>>(kernel, a, panels, method, job);
  }
  return std::make_unique<Operand<double>>(kernel, a, panels, method, job);
}

}  // namespace fibra::cpu
