#include "fibra/cpu/cp/workspace.hpp"

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/cp/factor_tables.hpp"

namespace fibra::cpu {
namespace {

/// As counts are.
bool areExactFloats(std::span<const double> values, double scale) {
  std::atomic<bool> exact = true;
  parallelBlocks(values.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    const auto isExact = [scale](double value) {
      const double size = std::abs(value * scale);
      return size == 0 || (size >= FLT_MIN && size <= FLT_MAX && static_cast<float>(size) == size);
    };
    if (exact && !std::ranges::all_of(values.subspan(begin, end - begin), isExact)) exact = false;
  });
  return exact;
}

template <class T>
class Workspace final : public CpWorkspace {
 public:
  Workspace(TensorPtr tensor, const CpSetup& setup, const LayoutChoice& choice, const Job& job)
      : setup_{std::move(tensor), kernels<T>(),     kernels<T>().strideFor(setup.rank),
               choice.maxTasks,   setup.valueScale, job.trace},
        plan_(choice.plan),
        factors_(setup_, Shape(setup_.tensor->order(), setup.rank), plan_.bytes),
        sumsInResult_(choice.layout == CpuLayout::Lean) {
    const TraceScope scope(job.trace, {.name = "Build layout"});
    setup_.narrowValues =
        std::is_same_v<T, double> &&
        (choice.layout == CpuLayout::Split || choice.layout == CpuLayout::Sorted) &&
        areExactFloats(setup_.tensor->values(), setup.valueScale);
    if (choice.layout == CpuLayout::Split) {
      layout_ = makeSplitLayout(setup_, choice.split, job);
    } else if (choice.layout == CpuLayout::Sorted) {
      layout_ = makeSortedLayout(setup_, job);
    } else if (choice.layout == CpuLayout::Dense) {
      layout_ = makeDenseLayout(setup_);
    } else {
      layout_ = makeLeanLayout(setup_);
    }
  }

  MemoryPlan plan() const override { return plan_; }

  void setRank(std::size_t rank) override {
    setup_.stride = setup_.kernels.strideFor(rank);
    layout_->setStride(setup_.stride);
  }

  void setFactor(std::size_t mode, Matrix factor) override {
    factors_.give(mode, std::move(factor));
    layout_->factorChanged(mode);
  }

  Matrix takeFactor(std::size_t mode) override { return factors_.take(mode); }
  Matrix factor(std::size_t mode) override { return factors_.copy(mode); }
  Matrix gram(std::size_t mode) override { return factors_.gram(mode); }

  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    factors_.scaleColumns(mode, scales);
    layout_->factorChanged(mode);
  }

  Matrix mttkrp(std::size_t mode) override {
    Table<T> result(factors_.rows(mode) * setup_.stride);
    const auto keep = [&](std::size_t /*task*/, std::size_t first, std::size_t rows,
                          const T* block) {
      T* place = &result[first * setup_.stride];
      if (place != block) std::copy_n(block, rows * setup_.stride, place);
    };
    layout_->mttkrp(factors_.tables(),
                    {mode, factors_.rank(mode), result.data(), keep, "MTTKRP", 0});
    return factors_.copy(mode, result.data());
  }

  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform) override {
    UpdateSums<T> sums(setup_.maxTasks, transform.rows(), &transform);
    T* factor = factors_.data(mode);
    const auto update = [&](std::size_t task, std::size_t first, std::size_t rows, const T* block) {
      sums.add(task, block, rows, factor + first * setup_.stride);
    };
    overwriteFactor({mode, factors_.rank(mode), factor, update, "MTTKRP and factor update",
                     3 * squareFlops(mode)});
    return sums.total();
  }

  FactorUpdate updateNonNegative(std::size_t mode, const NonNegativeStep& step) override {
    UpdateSums<T> sums(setup_.maxTasks, factors_.rank(mode));
    T* factor = factors_.data(mode);
    const auto update = [&](std::size_t task, std::size_t first, std::size_t rows, const T* block) {
      sums.addDescent(task, step, block, rows, factor + first * setup_.stride);
    };
    // The step starts from the old factor. This room is the plan's for the finished model.
    Table<T> result(sumsInResult_ ? factors_.rows(mode) * setup_.stride : 0);
    overwriteFactor({mode, factors_.rank(mode), result.data(), update,
                     "MTTKRP and non-negative update", (2 * step.sweeps + 1) * squareFlops(mode)});
    return sums.total();
  }

  std::unique_ptr<Lookahead> lookahead() override {
    return factors_.lookahead([this](std::size_t mode) { layout_->factorChanged(mode); });
  }

  void heed(const std::stop_token& stop) override { factors_.heed(stop); }

 private:
  void overwriteFactor(const typename Layout<T>::Request& request) {
    factors_.overwrite(request.mode, (setup_.tensor->order() - 1) * setup_.stride,
                       [&] { layout_->mttkrp(factors_.tables(), request); });
    layout_->factorChanged(request.mode);
  }

  std::uint64_t squareFlops(std::size_t mode) const {
    return factors_.rows(mode) * factors_.rank(mode) * factors_.rank(mode);
  }

  LayoutSetup<T> setup_;
  MemoryPlan plan_;
  FactorTables<T> factors_;
  bool sumsInResult_;
  std::unique_ptr<Layout<T>> layout_;
};

}  // namespace

std::unique_ptr<CpWorkspace> makeWorkspace(TensorPtr tensor, const CpSetup& setup,
                                           const LayoutChoice& choice, const Job& job) {
  if (setup.precision == Precision::Float32) {
    return std::make_unique<Workspace<float>>(std::move(tensor), setup, choice, job);
  }
  return std::make_unique<Workspace<double>>(std::move(tensor), setup, choice, job);
}

}  // namespace fibra::cpu
