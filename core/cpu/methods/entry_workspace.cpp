#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/cp/factor_tables.hpp"
#include "fibra/cpu/cp/row_sums.hpp"
#include "fibra/cpu/cp/workspace.hpp"
#include "fibra/cpu/methods/entry_kernels.hpp"

namespace fibra::cpu {
namespace {

/// The π of a row are kept between its inner iterations if they take no more than this. Factors
/// that fit a core's own cache are quicker to gather again than a pack that does not.
constexpr std::size_t kKeptPackBytes = std::size_t{4} << 20;
constexpr std::size_t kCachedPackBytes = std::size_t{512} << 10;
/// In place of a flag of `Memory::rising`, from the lift until the row's first iteration.
constexpr std::uint8_t kLifted = 2;

template <class T>
class CpuEntryWorkspace final : public EntryWorkspace {
 public:
  CpuEntryWorkspace(const TensorPtr& tensor, EntryUse use, const CpSetup& setup,
                    const LayoutChoice& choice, const Job& job)
      : setup_{tensor,          kernels<T>(),     kernels<T>().strideFor(setup.rank),
               choice.maxTasks, setup.valueScale, job.trace},
        use_(use),
        plan_(choice.plan),
        factors_(setup_, Shape(tensor->order(), setup.rank), plan_.bytes),
        memories_(tensor->order()) {
    const TraceScope scope(job.trace, {.name = "Build layout"});
    copies_ = sortedCopies(setup_, job);
  }

  MemoryPlan plan() const override { return plan_; }
  Matrix factor(std::size_t mode) override { return factors_.copy(mode); }
  Matrix gram(std::size_t mode) override { return factors_.gram(mode); }
  std::unique_ptr<Lookahead> lookahead() override {
    return factors_.lookahead([](std::size_t /*mode*/) {});
  }

  void setRank(std::size_t rank) override {
    setup_.stride = setup_.kernels.strideFor(rank);
    for (RowSums<T>& copy : copies_) copy.setStride(setup_.stride);
  }

  void setFactor(std::size_t mode, Matrix factor) override {
    factors_.set(mode, factor);
    memories_[mode] = {};
  }

  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    factors_.scaleColumns(mode, scales);
  }

  EntrySums entrySums(std::span<const double> weights, double floor) override {
    const RowSums<T>& copy = copies_[0];
    const std::size_t stride = setup_.stride;
    const double logFloor = use_ == EntryUse::Poisson ? floor : 0;
    std::vector<Buffer<double>> parts(copy.tasks().size());
    forEachTask(0, "Model at the entries", 0,
                [&](std::size_t index, const Task& task, const Products<T>& products) {
                  parts[index] = copy.sumPieces(task, 3, [&](EntryRange entries, double* sums) {
                    Pack<T> pack(kChunkEntries, stride);
                    Buffer<T> b(stride, 0);
                    for (std::size_t i = task.firstRow; i < task.endRow; ++i) {
                      for (std::size_t r = 0; r < weights.size(); ++r)
                        b[r] = static_cast<T>(factors_.data(0)[i * stride + r] * weights[r]);
                      const EntryRange own{std::max(entries.begin, copy.offsets()[i]),
                                           std::min(entries.end, copy.offsets()[i + 1])};
                      poisson_.addEntrySums(products, own, b.data(), logFloor, pack, sums);
                    }
                  });
                });
    EntrySums total;
    for (const Buffer<double>& part : parts) {
      total = {total.valueTimesModel + part[0], total.squaredResidual + part[1],
               total.valueTimesLog + part[2]};
    }
    return total;
  }

  /// Rows do not depend on each other but for the test that stops them all. So each row runs ahead
  /// by as many iterations as the mode took last time, and if that was too far, runs again.
  PoissonUpdate updatePoisson(std::size_t mode, const PoissonStep& step) override {
    liftAndWeigh(mode, step);
    spare_.resize(factors_.tables()[mode].size());
    T* b = factors_.data(mode);
    T* next = spare_.data();
    PoissonUpdate update;
    bool again = false;
    for (std::size_t ahead = memories_[mode].updates; update.updates < step.innerIterations;) {
      const std::size_t count =
          std::clamp<std::size_t>(ahead, 1, step.innerIterations - update.updates);
      const std::vector<double> violations = iterateRows(mode, b, next, count, step, again);
      update.violation = violations.back();
      ahead = std::ranges::find_if(violations, [&](double v) { return v < step.tolerance; }) -
              violations.begin();
      if (step.stop.stop_requested()) {
        std::swap(b, next);
        break;
      }
      if (ahead == 0 && count == 1) break;
      again = ahead < count;
      if (again) continue;
      std::swap(b, next);
      update.updates += count;
      ahead = 1;
    }
    memories_[mode].updates = update.updates;

    update.weights = columnSums(mode, b);
    std::vector<double> scales = update.weights;
    for (double& scale : scales) scale = scale > 1e-300 ? 1 / scale : 1;
    factors_.scaleColumns(mode, scales, b);
    return update;
  }

  void solveRows(std::size_t mode, const RowSolve& solve) override {
    const RowSums<T>& copy = copies_[mode];
    const std::size_t stride = setup_.stride;
    const std::size_t rank = factors_.rank(mode);
    const std::size_t size = (stride + 1) * stride;
    const std::uint64_t flops =
        (setup_.tensor->entryCount() + copy.rows() * rank / 3) * rank * rank;
    forEachTask(mode, "Solve rows", flops,
                [&](std::size_t /*index*/, const Task& task, const Products<T>& products) {
                  if (solve.stop.stop_requested()) return;
                  T* u = factors_.data(mode) + task.firstRow * stride;
                  if (task.pieces > 1) {
                    Buffer<double> system =
                        copy.sumPieces(task, size, [&](EntryRange entries, double* part) {
                          if (solve.stop.stop_requested()) return;
                          Pack<double> pack(kChunkEntries, stride);
                          solver_.addNormalEquations(products, entries, pack, part);
                        });
                    if (solve.stop.stop_requested()) return;
                    return solver_.solveSystem(system.data(), rank, stride, solve, u);
                  }
                  Pack<double> pack(kChunkEntries, stride);
                  Buffer<double> system(size);
                  solver_.solveRows(products, copy.offsets() + task.firstRow,
                                    task.endRow - task.firstRow, rank, solve, pack, system.data(),
                                    u);
                });
  }

 private:
  /// Of a mode's last Poisson update.
  struct Memory {
    Buffer<std::uint8_t> rising;
    std::size_t updates = SIZE_MAX;
  };

  void forEachTask(std::size_t mode, const char* name, std::uint64_t moreFlops,
                   const std::function<void(std::size_t, const Task&, const Products<T>&)>& run) {
    const RowSums<T>& copy = copies_[mode];
    const auto tables = tablesOf(factors_.tables(), modeRange(0, copies_.size(), mode));
    const TraceScope scope(setup_.trace, copy.event(name, mode, moreFlops, tables));
    const Products<T> products = copy.products(tables);
    parallelFor(copy.tasks().size(),
                [&](std::size_t index) { run(index, copy.tasks()[index], products); });
  }

  void liftAndWeigh(std::size_t mode, const PoissonStep& step) {
    const std::size_t stride = setup_.stride;
    Buffer<std::uint8_t>& rising = memories_[mode].rising;
    rising.resize(factors_.tables()[mode].size(), 0);
    T* factor = factors_.data(mode);
    forRowBlocks(factors_.rows(mode), setup_.maxTasks,
                 [&](std::size_t /*task*/, std::size_t first, std::size_t rows) {
                   const auto stuckBelow = static_cast<T>(step.stuckBelow);
                   const auto lift = static_cast<T>(step.lift);
                   std::uint8_t* flags = rising.data();
                   T* values = factor;
                   for (std::size_t k = first * stride, end = k + rows * stride; k < end; ++k) {
                     // Without a branch, so that the loop is vectorised.
                     const auto stuck = static_cast<std::uint8_t>(values[k] < stuckBelow);
                     const std::uint8_t lifted = flags[k] != 0 ? stuck : 0;
                     values[k] += lift * lifted;
                     flags[k] = lifted * kLifted;
                   }
                 });
    factors_.scaleColumns(mode, step.weights);
  }

  /// For rows that a stop leaves out. A lift that no iteration follows would spoil the model.
  void copyWithoutLift(std::size_t mode, const Task& task, const T* from, T* to) const {
    const Buffer<std::uint8_t>& flags = memories_[mode].rising;
    for (std::size_t k = task.firstRow * setup_.stride; k < task.endRow * setup_.stride; ++k)
      to[k] = flags[k] == kLifted ? 0 : from[k];
  }

  /// Returns the violation before each of the `count` iterations. With `again`, `to` holds rows
  /// that ran too far, which are good enough for a stop.
  std::vector<double> iterateRows(std::size_t mode, const T* from, T* to, std::size_t count,
                                  const PoissonStep& step, bool again) {
    const RowSums<T>& copy = copies_[mode];
    const std::size_t stride = setup_.stride;
    const std::uint64_t* offsets = copy.offsets();
    Matrix violations(copy.tasks().size(), count);
    const std::uint64_t flops = 4 * count * setup_.tensor->entryCount() * stride;
    forEachTask(
        mode, "Poisson updates", flops,
        [&](std::size_t index, const Task& task, const Products<T>& products) {
          const std::size_t first = task.firstRow * stride;
          if (step.stop.stop_requested()) {
            if (!again) copyWithoutLift(mode, task, from, to);
            return;
          }
          std::vector<double> own(count);
          PoissonPass<T> pass{from + first,
                              to + first,
                              &memories_[mode].rising[first],
                              own,
                              static_cast<T>(step.floor),
                              static_cast<T>(1 / setup_.valueScale)};
          const std::size_t room = products.prefetch != 0 ? kKeptPackBytes : kCachedPackBytes;
          std::size_t longest = kChunkEntries;
          for (std::size_t i = task.firstRow; i < task.endRow && count > 1; ++i) {
            const std::size_t entries = offsets[i + 1] - offsets[i];
            if (entries * stride * sizeof(T) <= room) longest = std::max(longest, entries);
          }
          if (task.pieces > 1 && longest < offsets[task.endRow] - offsets[task.firstRow]) {
            pass.phiOf = [&](const T* b, T* phi) { heavyPhi(copy, task, products, b, step, phi); };
          }
          Pack<T> pack(longest, stride);
          poisson_.poissonRows(products, offsets + task.firstRow, task.endRow - task.firstRow, pass,
                               pack);
          std::ranges::copy(own, violations.row(index).begin());
        });
    std::vector<double> largest(count);
    for (std::size_t k = 0; k < violations.values().size(); ++k)
      largest[k % count] = std::max(largest[k % count], violations.values()[k]);
    return largest;
  }

  void heavyPhi(const RowSums<T>& copy, const Task& task, const Products<T>& products, const T* b,
                const PoissonStep& step, T* phi) const {
    const std::size_t stride = setup_.stride;
    const Buffer<double> sums = copy.sumPieces(task, stride, [&](EntryRange entries, double* part) {
      if (step.stop.stop_requested()) return;
      Pack<T> pack(kChunkEntries, stride);
      Buffer<T> own(stride);
      poisson_.sumRatios(products, entries, b, static_cast<T>(step.floor), pack, own.data());
      std::ranges::copy(own, part);
    });
    // After a stop the sums may lack pieces. Φ = 1 leaves the row as it is.
    const bool stopped = step.stop.stop_requested();
    for (std::size_t c = 0; c < stride; ++c) phi[c] = stopped ? 1 : static_cast<T>(sums[c]);
  }

  std::vector<double> columnSums(std::size_t mode, const T* table) const {
    const std::size_t stride = setup_.stride;
    Matrix parts(setup_.maxTasks, stride);
    forRowBlocks(factors_.rows(mode), setup_.maxTasks,
                 [&](std::size_t task, std::size_t first, std::size_t rows) {
                   double* sums = parts.row(task).data();
                   for (std::size_t i = first; i < first + rows; ++i) {
                     for (std::size_t c = 0; c < stride; ++c) sums[c] += table[i * stride + c];
                   }
                 });
    std::vector<double> sums(factors_.rank(mode));
    for (std::size_t task = 0; task < parts.rows(); ++task) {
      for (std::size_t r = 0; r < sums.size(); ++r) sums[r] += parts(task, r);
    }
    return sums;
  }

  LayoutSetup<T> setup_;
  PoissonKernels<T> poisson_ = poissonKernels<T>();
  SolveKernels<T> solver_ = solveKernels<T>();
  EntryUse use_;
  MemoryPlan plan_;
  FactorTables<T> factors_;
  std::vector<Memory> memories_;
  std::vector<RowSums<T>> copies_;
  Table<T> spare_;
};

}  // namespace

LayoutChoice planEntries(const Shape& shape, std::uint64_t entries, EntryUse use,
                         const CpSetup& setup, CpuLayout wanted) {
  if (use == EntryUse::RowSolves) {
    if (auto holed = planHoled(shape, entries, setup, wanted)) return std::move(*holed);
  }
  const std::uint64_t stride = strideOf(setup.rank, setup.precision);
  const std::uint64_t systemBytes = (stride + 1) * stride * sizeof(double);
  const std::uint64_t rowBytes = stride * bytesOf(setup.precision);
  // Poisson CP has a second copy of one factor, and a flag beside each number of all.
  std::uint64_t more = availableThreads() * systemBytes;
  if (use == EntryUse::Poisson) {
    more = std::ranges::max(shape) * rowBytes +
           availableThreads() * std::min<std::uint64_t>(kKeptPackBytes, entries * rowBytes);
    for (const Index length : shape) more += length * stride;
  }
  return planSorted(shape, entries, Shape(shape.size(), setup.rank), setup, systemBytes, more);
}

std::unique_ptr<EntryWorkspace> makeEntryWorkspace(const TensorPtr& tensor, EntryUse use,
                                                   const CpSetup& setup, CpuLayout wanted,
                                                   const Job& job) {
  const LayoutChoice choice =
      planEntries(tensor->shape(), tensor->entryCount(), use, setup, wanted);
  if (choice.layout == CpuLayout::Dense) return makeHoledWorkspace(tensor, setup, choice, job);
  if (setup.precision == Precision::Float32)
    return std::make_unique<CpuEntryWorkspace<float>>(tensor, use, setup, choice, job);
  return std::make_unique<CpuEntryWorkspace<double>>(tensor, use, setup, choice, job);
}

}  // namespace fibra::cpu
