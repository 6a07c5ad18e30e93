#include <algorithm>
#include <array>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cpu/products.hpp"
#include "fibra/cpu/sparse_kernels.hpp"
#include "fibra/tensor/row_split.hpp"

namespace fibra::cpu {
namespace {

/// A task multiplies about this many numbers, in some 50 µs.
constexpr std::uint64_t kTaskProducts = 1 << 18;
/// What a row costs beside its entries, and an entry beside its columns.
constexpr std::uint64_t kRowCost = 4;
constexpr std::uint64_t kEntryCost = 8;
/// Operands larger than this come from the shared cache or from memory.
constexpr std::size_t kPrivateCacheBytes = std::size_t{1} << 20;

/// The dense operands' columns, and how many of them one pass over the entries takes.
struct Panels {
  std::uint64_t width;
  std::uint64_t panelWidth;
  MemoryPlan plan;
};

/// FP64 reads its operands in place. FP32 copies them, in as few panels of columns as fit.
Panels choosePanels(const ProductSizes& sizes, const ProductSetup& setup) {
  const bool isSpmm = sizes.kernel == Kernel::Spmm;
  const std::uint64_t width = isSpmm ? sizes.columns : sizes.inner;
  const std::uint64_t denseRows = isSpmm ? sizes.inner : sizes.rows + sizes.columns;
  const std::uint64_t result = (isSpmm ? sizes.rows * width : sizes.leftEntries) * sizeof(double);
  const std::uint64_t columnBytes =
      setup.precision == Precision::Float32 ? denseRows * sizeof(float) : 0;
  const std::uint64_t room = std::max(memoryFor(setup), result) - result;
  const std::uint64_t panelWidth =
      std::max<std::uint64_t>(columnBytes * width <= room ? width : room / columnBytes, 1);
  const std::uint64_t count = (width + panelWidth - 1) / panelWidth;
  Panels panels{
      width, panelWidth,
      checkedPlan(result, columnBytes * panelWidth, setup,
                  count > 1 ? formatted("rows cut by entries, {} panels of columns", count)
                            : "rows cut by entries")};
  panels.plan.streamed = count > 1;
  return panels;
}

/// Whole rows, or some segments of a row so long that several tasks share it.
struct Task {
  std::size_t firstRow = 0;
  std::size_t endRow = 0;
  std::array<std::uint64_t, 2> part{};  ///< The entries of a shared row.
  std::size_t partNumber = 0;

  bool isPart() const { return firstRow == endRow; }
};

/// The cuts depend on the matrix and the width alone, so the sums do not depend on the threads.
std::vector<Task> cutRows(const SparseView& a, std::uint64_t target) {
  const auto work = [&](std::size_t first, std::size_t end) {
    return a.offsets[end] - a.offsets[first] + (end - first) * kRowCost;
  };
  const std::uint64_t partEntries = (target / kSegmentEntries + 1) * kSegmentEntries;
  std::vector<Task> tasks;
  std::size_t parts = 0;
  for (std::size_t first = 0, end = 0; first < a.rows(); first = end) {
    for (end = first + 1; end < a.rows() && work(first, end + 1) <= target;) ++end;
    if (work(first, end) <= 2 * partEntries) {
      tasks.push_back({first, end});
      continue;
    }
    for (std::uint64_t e = a.offsets[first]; e < a.offsets[end]; e += partEntries) {
      tasks.push_back({first, first, {e, std::min(e + partEntries, a.offsets[end])}, parts++});
    }
  }
  return tasks;
}

template <class T>
class Operand final : public SparseOperand {
 public:
  Operand(Kernel kernel, const SparseView& a, Panels panels, Method method, const Job& job)
      : a_(a),
        panels_(std::move(panels)),
        taskEntries_(kTaskProducts / (panels_.panelWidth + kEntryCost) + 1),
        prefetch_(method == Method::Prefetching ||
                  (method != Method::NoPrefetching &&
                   a.columns * panels_.panelWidth * sizeof(T) > kPrivateCacheBytes)) {
    if (kernel != Kernel::Spmm) return;
    const TraceScope scope(job.trace, {.name = "Plan rows", .bytes = a.offsets.size_bytes()});
    tasks_ = cutRows(a, taskEntries_);
    std::ranges::copy_if(tasks_, std::back_inserter(parts_), &Task::isPart);
  }

  MemoryPlan plan() const override { return panels_.plan; }

  void multiply(DenseView b, std::span<double> c, const Job& job) override {
    forEachPanel([&](std::size_t column, std::size_t width) {
      Buffer<T> copy;
      const SpmmPanel<T> panel{a_, columnsOf(b, column, width, copy, job), width, prefetch_,
                               suitsStreaming(c, b.columns | column | width)};
      const TraceScope scope(job.trace, event("SpMM", width, a_.rows() * width * sizeof(double)));
      Buffer<double> partSums(parts_.size() * width);
      runTasks(job, "Multiplying", tasks_.size(), [&](std::size_t index) {
        const Task& task = tasks_[index];
        if (task.isPart()) {
          kernels_.spmm(panel, task.part, {&partSums[task.partNumber * width], width});
        } else {
          kernels_.spmm(panel, a_.offsets.subspan(task.firstRow, task.endRow - task.firstRow + 1),
                        {&c[task.firstRow * b.columns + column], b.columns});
        }
      });
      for (const Task& task : parts_) {
        double* row = &c[task.firstRow * b.columns + column];
        if (task.part[0] == a_.offsets[task.firstRow]) std::fill_n(row, width, 0.0);
        for (std::size_t j = 0; j < width; ++j) row[j] += partSums[task.partNumber * width + j];
      }
    });
  }

  void sample(DenseView x, DenseView y, std::span<double> out, const Job& job) override {
    if (x.columns == 0)
      std::ranges::transform(a_.values, out.begin(), [](double s) { return s * 0; });
    forEachPanel([&](std::size_t column, std::size_t width) {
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
  void forEachPanel(const std::function<void(std::size_t, std::size_t)>& panel) const {
    for (std::size_t column = 0; column < panels_.width; column += panels_.panelWidth) {
      panel(column, std::min(panels_.panelWidth, panels_.width - column));
    }
  }

  static Columns<const T> columnsOf(DenseView matrix, std::size_t column, std::size_t width,
                                    Buffer<T>& copy, const Job& job) {
    if constexpr (std::is_same_v<T, double>) {
      return {matrix.rows > 0 ? matrix.values + column : nullptr, matrix.columns};
    } else {
      copy.resize(matrix.rows * width);
      const TraceScope scope(job.trace, {.name = "Convert to FP32",
                                         .kind = EventKind::Copy,
                                         .bytes = copy.size() * (sizeof(double) + sizeof(T))});
      parallelBlocks(matrix.rows, kTaskProducts / 4 / width + 1,
                     [&](std::size_t begin, std::size_t end) {
                       for (std::size_t i = begin; i < end; ++i) {
                         std::copy_n(matrix.row(i) + column, width, &copy[i * width]);
                       }
                     });
      return {copy.data(), width};
    }
  }

  /// Each entry gathers a row of `width`.
  TraceEvent event(const char* name, std::uint64_t width, std::uint64_t otherBytes) const {
    const std::uint64_t rowBytes = width * sizeof(T);
    return {
        .name = name,
        .bytes = compressedBytes(a_.rows(), a_.entries()) + a_.entries() * rowBytes + otherBytes,
        .flops = 2 * a_.entries() * width,
        .rereadBytes = (a_.entries() - std::min(a_.entries(), a_.columns)) * rowBytes};
  }

  SparseKernels<T> kernels_ = sparseKernels<T>();
  SparseView a_;
  Panels panels_;
  std::uint64_t taskEntries_;
  bool prefetch_;
  std::vector<Task> tasks_;
  std::vector<Task> parts_;
};

}  // namespace

MemoryPlan planSparseOperand(const ProductSizes& sizes, const ProductSetup& setup) {
  return choosePanels(sizes, setup).plan;
}

std::unique_ptr<SparseOperand> makeSparseOperand(Kernel kernel, const SparseView& a,
                                                 std::size_t width, const ProductSetup& setup,
                                                 Method method, const Job& job) {
  const Panels panels = choosePanels(
      kernel == Kernel::Spmm ? ProductSizes{kernel, a.rows(), a.columns, width, a.entries()}
                             : ProductSizes{kernel, a.rows(), width, a.columns, a.entries()},
      setup);
  if (setup.precision == Precision::Float32) {
    return std::make_unique<Operand<float>>(kernel, a, panels, method, job);
  }
  return std::make_unique<Operand<double>>(kernel, a, panels, method, job);
}

}  // namespace fibra::cpu
