#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/cp/factor_tables.hpp"
#include "fibra/cpu/cp/row_sums.hpp"
#include "fibra/cpu/cp/workspace.hpp"
#include "fibra/cpu/methods/tucker_kernels.hpp"

namespace fibra::cpu {
namespace {

KroneckerShape kroneckerOf(const TuckerSetup& setup, std::size_t mode) {
  KroneckerShape shape;
  for (const std::size_t n : modeRange(0, setup.ranks.size(), mode)) {
    shape.ranks[shape.width] = setup.ranks[n];
    shape.strides[shape.width++] = strideOf(setup.ranks[n], setup.precision);
  }
  return shape;
}

/// Y is kept between the calls for one mode if it is no larger than a sorted copy, or small.
/// Returns its size then, and otherwise 0.
std::uint64_t keptSize(Index length, std::uint64_t entries, const KroneckerShape& shape) {
  const std::uint64_t size = (std::uint64_t{length} + 3) / 4 * 4 * shape.rowLength();
  return size <= std::max<std::uint64_t>(2 * entries, 1 << 22) ? size : 0;
}

template <class T>
class CpuTuckerWorkspace final : public TuckerWorkspace {
 public:
  CpuTuckerWorkspace(const TensorPtr& tensor, const TuckerSetup& setup, const LayoutChoice& choice,
                     const Job& job)
      : tucker_(setup),
        setup_{tensor,
               kernels<T>(),
               kernels<T>().strideFor(std::ranges::max(setup.ranks)),
               choice.maxTasks,
               setup.valueScale,
               job.trace},
        plan_(choice.plan),
        factors_(setup_, setup.ranks, plan_.bytes) {
    const TraceScope scope(job.trace, {.name = "Build layout"});
    copies_ = sortedCopies(setup_, job);
  }

  MemoryPlan plan() const override { return plan_; }
  Matrix factor(std::size_t mode) override { return factors_.copy(mode); }

  void setFactor(std::size_t mode, const Matrix& factor) override {
    factors_.set(mode, factor);
    if (keptMode_ != mode) keptMode_.reset();
  }

  void transformFactor(std::size_t mode, const Matrix& transform) override {
    factors_.gram(mode, &transform);
    if (keptMode_ != mode) keptMode_.reset();
  }

  void heed(const std::stop_token& stop) override { factors_.heed(stop); }

  Projection project(std::size_t mode, const Matrix& directions) override {
    Projection projection;
    factors_.overwrite(mode, directions.rows(), [&] { projection = projected(mode, directions); });
    return projection;
  }

 private:
  Projection projected(std::size_t mode, const Matrix& directions) {
    const RowSums<T>& copy = copies_[mode];
    const KroneckerShape shape = kroneckerOf(tucker_, mode);
    const std::size_t length = shape.rowLength();
    const std::size_t stride = factors_.stride(mode);
    const auto tables = tablesOf(factors_.tables(), modeRange(0, copies_.size(), mode));
    const Products<T> products = copy.products(tables);
    const Buffer<double> paddedDirections = padded(directions, length, stride);
    const bool known = std::exchange(keptMode_, std::nullopt) == mode;
    kept_.resize(keptSize(copy.rows(), setup_.tensor->entryCount(), shape));

    const std::uint64_t flops = 4 * copy.rows() * directions.values().size();
    const TraceScope scope(
        setup_.trace,
        known ? TraceEvent{.name = "Projection",
                           .bytes = kept_.size() * sizeof(double),
                           .flops = flops}
              : copy.event("TTM chain and projection", mode,
                           flops + 2 * setup_.tensor->entryCount() * shape.columns(), tables));
    UpdateSums<T> grams(setup_.maxTasks, directions.columns());
    std::vector<Buffer<double>> crosses(setup_.maxTasks);
    std::vector<Buffer<double>> scratches(availableThreads());
    const auto scratch = [&] {
      Buffer<double>& own = scratches[threadIndex()];
      own.resize(std::max(shape.scratchSize(), kBlockRows * stride));
      return own.data();
    };
    const auto sumRows = [&](const Task& task, std::size_t first, std::size_t rows, double* y) {
      StopScope::check();
      if (task.pieces == 1)
        return kernels_.sumKronecker(products, shape, copy.offsets() + first, rows, scratch(), y);
      std::ranges::copy(copy.sumPieces(task, length,
                                       [&](EntryRange entries, double* part) {
                                         kernels_.sumKronecker(
                                             products, shape,
                                             std::array{entries.begin, entries.end}.data(), 1,
                                             scratch(), part);
                                       }),
                        y);
    };
    const auto projectRows = [&](std::size_t task, std::size_t first, std::size_t rows,
                                 const double* y) {
      if (crosses[task].empty()) crosses[task].assign(length * stride, 0);
      T* u = factors_.data(mode) + first * stride;
      kernels_.projectRows(y, rows, length, paddedDirections.data(), stride, scratch(),
                           crosses[task].data(), u);
      grams.add(task, u, rows, nullptr);
    };
    parallelFor(known ? 0 : copy.tasks().size(), [&](std::size_t index) {
      const Task& task = copy.tasks()[index];
      const std::size_t paddedRows = (task.endRow - task.firstRow + 3) / 4 * 4;
      Buffer<double> y(kept_.empty() ? std::min(kBlockRows, paddedRows) * length : 0, 0);
      for (std::size_t first = task.firstRow; first < task.endRow; first += kBlockRows) {
        const std::size_t rows = std::min(kBlockRows, task.endRow - first);
        sumRows(task, first, rows, kept_.empty() ? y.data() : &kept_[first * length]);
        if (kept_.empty()) projectRows(index, first, rows, y.data());
      }
    });
    if (!kept_.empty()) {
      // Each task has a cross product of its own, which is as large as `stride` rows of Y.
      const std::size_t blocks =
          copy.rows() / (std::min<std::size_t>(setup_.maxTasks, 128) * kBlockRows) + 1;
      std::fill(kept_.begin() + static_cast<std::ptrdiff_t>(copy.rows() * length), kept_.end(), 0);
      parallelBlocks(copy.rows(), blocks * kBlockRows, [&](std::size_t begin, std::size_t end) {
        for (std::size_t first = begin; first < end; first += kBlockRows)
          projectRows(begin / (blocks * kBlockRows), first, std::min(kBlockRows, end - first),
                      &kept_[first * length]);
      });
    }
    keptMode_ = kept_.empty() ? std::nullopt : std::optional(mode);

    Projection projection{grams.total().gram, Matrix(directions.rows(), directions.columns())};
    for (const Buffer<double>& cross : crosses) {
      if (cross.empty()) continue;
      for (std::size_t k = 0; k < directions.rows(); ++k) {
        for (std::size_t r = 0; r < directions.columns(); ++r)
          projection.cross(k, r) += cross[k * stride + r];
      }
    }
    return projection;
  }

  TuckerSetup tucker_;
  LayoutSetup<T> setup_;
  TuckerKernels<T> kernels_ = tuckerKernels<T>();
  MemoryPlan plan_;
  FactorTables<T> factors_;
  std::vector<RowSums<T>> copies_;
  Buffer<double> kept_;
  std::optional<std::size_t> keptMode_;
};

}  // namespace

LayoutChoice planTucker(const Shape& shape, std::uint64_t entries, const TuckerSetup& setup) {
  std::uint64_t taskSize = 0;
  std::uint64_t moreSize = 0;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const KroneckerShape others = kroneckerOf(setup, n);
    const std::uint64_t stride = strideOf(setup.ranks[n], setup.precision);
    const std::uint64_t threadSize = kBlockRows * others.rowLength() + others.scratchSize();
    taskSize = std::max(taskSize, (others.rowLength() + stride + 1) * stride);
    moreSize =
        std::max(moreSize, keptSize(shape[n], entries, others) + availableThreads() * threadSize);
  }
  return planSorted(shape, entries, setup.ranks,
                    {.precision = setup.precision, .memoryLimit = setup.memoryLimit},
                    taskSize * sizeof(double), moreSize * sizeof(double));
}

std::unique_ptr<TuckerWorkspace> makeTuckerWorkspace(const TensorPtr& tensor,
                                                     const TuckerSetup& setup, const Job& job) {
  const LayoutChoice choice = planTucker(tensor->shape(), tensor->entryCount(), setup);
  if (setup.precision == Precision::Float32)
    return std::make_unique<CpuTuckerWorkspace<float>>(tensor, setup, choice, job);
  return std::make_unique<CpuTuckerWorkspace<double>>(tensor, setup, choice, job);
}

}  // namespace fibra::cpu
