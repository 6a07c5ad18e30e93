#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/cp/factor_tables.hpp"
#include "fibra/cpu/cp/row_sums.hpp"
#include "fibra/cpu/cp/workspace.hpp"
#include "fibra/cpu/dense/dense_tree.hpp"
#include "fibra/cpu/methods/entry_kernels.hpp"

namespace fibra::cpu {
namespace {

/// Where the holes are. Along a mode whose slices all have the same, only the first is kept.
struct Holes {
  Shape shape;
  const double* cells;
  Buffer<double> fewer{};

  Holes(Shape whole, const double* all) : shape(std::move(whole)), cells(all) {
    for (std::size_t n = 0, before = 1; n < shape.size(); before *= shape[n++]) {
      const std::size_t after = cellsOf(shape) / before / shape[n];
      bool shared = shape[n] > 1;
      for (std::size_t slice = 0; shared && slice < before * shape[n]; ++slice) {
        const double* first = cells + (slice - slice % shape[n]) * after;
        shared = std::equal(first, first + after, cells + slice * after,
                            [](double a, double b) { return isHole(a) == isHole(b); });
      }
      if (!shared) continue;
      Buffer<double> kept(before * after);
      for (std::size_t k = 0; k < before; ++k)
        std::copy_n(cells + k * shape[n] * after, after, &kept[k * after]);
      fewer = std::move(kept);
      cells = fewer.data();
      shape[n] = 1;
    }
  }
};

/// Row solves for a tensor of which most cells, or many, are known. A row's right side is an MTTKRP
/// with zeros in the holes. Its Gram is one too: that of the mask, with the products of each pair
/// of columns for factors. It works in FP64.
class HoledWorkspace final : public EntryWorkspace {
 public:
  HoledWorkspace(const TensorPtr& tensor, const CpSetup& setup, const LayoutChoice& choice,
                 const Job& job)
      : setup_{tensor,          kernels<double>(), kernels<double>().strideFor(setup.rank),
               choice.maxTasks, setup.valueScale,  job.trace},
        plan_(choice.plan),
        factors_(setup_, Shape(tensor->order(), setup.rank), plan_.bytes),
        cells_(denseCells(*tensor, setup.valueScale, kHole)),
        holes_(tensor->shape(), cells_.data()),
        values_(cells_.data(), tensor->shape(), false, job.trace),
        mask_(holes_.cells, holes_.shape, true, job.trace),
        current_(tensor->order()) {}

  MemoryPlan plan() const override { return plan_; }
  void setRank(std::size_t /*rank*/) override {}
  Matrix factor(std::size_t mode) override { return factors_.copy(mode); }
  Matrix gram(std::size_t mode) override { return factors_.gram(mode); }
  std::unique_ptr<Lookahead> lookahead() override {
    return factors_.lookahead([this](std::size_t mode) { current_[mode] = false; });
  }

  void setFactor(std::size_t mode, Matrix factor) override {
    factors_.set(mode, factor);
    current_[mode] = false;
  }

  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    factors_.scaleColumns(mode, scales);
    current_[mode] = false;
  }

  EntrySums entrySums(std::span<const double> weights, double /*floor*/) override {
    passFactors(kMaxOrder);
    const auto [valueTimesModel, squaredResidual] = values_.residuals(weights);
    return {valueTimesModel, squaredResidual};
  }

  PoissonUpdate updatePoisson(std::size_t /*mode*/, const PoissonStep& /*step*/) override {
    throw Error("The tensor was prepared for row solves, and not for Poisson CP.");
  }

  void solveRows(std::size_t mode, const RowSolve& solve) override {
    try {
      const StopScope stoppable(solve.stop);
      solveAll(mode, solve);
    } catch (const Stopped&) {
      return;  // The rows that were not reached stay as they are.
    }
  }

 private:
  /// Gives the trees the factors that have changed.
  void passFactors(std::size_t skipped) {
    for (std::size_t n = 0; n < current_.size(); ++n) {
      if (n == skipped || current_[n]) continue;
      const std::size_t rank = factors_.rank(n);
      const std::size_t stride = factors_.stride(n);
      const double* rows = factors_.data(n);
      values_.setFactor(n, rows, stride, rank);
      const Strands<double> pairs = mask_.editFactor(n, rank * (rank + 1) / 2);
      for (std::size_t r = 0, pair = 0; r < rank; ++r) {
        for (std::size_t s = r; s < rank; ++s, ++pair) {
          std::fill_n(pairs[pair], holes_.shape[n], 0.0);
          for (std::size_t i = 0; i < factors_.rows(n); ++i)
            pairs[pair][maskRow(n, i)] += rows[i * stride + r] * rows[i * stride + s];
        }
      }
      current_[n] = true;
    }
  }

  std::size_t maskRow(std::size_t mode, std::size_t row) const {
    return holes_.shape[mode] > 1 ? row : 0;
  }

  void solveAll(std::size_t mode, const RowSolve& solve) {
    const std::size_t rank = factors_.rank(mode);
    const std::size_t stride = factors_.stride(mode);
    passFactors(mode);
    current_[mode] = false;
    const Strands<const double> rights = values_.mttkrp(mode, rank);
    const Strands<const double> grams = mask_.mttkrp(mode, rank * (rank + 1) / 2);
    const std::uint64_t elements = factors_.rows(mode) * rank * rank;
    const TraceScope scope(setup_.trace, {.name = "Solve rows",
                                          .bytes = elements * sizeof(double) / 2,
                                          .flops = elements * rank / 3});
    parallelBlocks(factors_.rows(mode), (1 << 14) / (rank * rank) + 1,
                   [&](std::size_t begin, std::size_t end) {
                     Buffer<double> system((stride + 1) * stride);
                     for (std::size_t i = begin; i < end; ++i) {
                       std::ranges::fill(system, 0);
                       for (std::size_t r = 0, pair = 0; r < rank; ++r) {
                         for (std::size_t s = r; s < rank; ++s)
                           system[r * stride + s] = grams[pair++][maskRow(mode, i)];
                         system[stride * stride + r] = rights[r][i];
                       }
                       solver_.solveSystem(system.data(), rank, stride, solve,
                                           factors_.data(mode) + i * stride);
                     }
                   });
  }

  LayoutSetup<double> setup_;
  SolveKernels<double> solver_ = solveKernels<double>();
  MemoryPlan plan_;
  FactorTables<double> factors_;
  Buffer<double> cells_;
  Holes holes_;
  DenseTree<double> values_;
  DenseTree<double> mask_;
  std::vector<bool> current_;  ///< Whether the trees have each mode's factor as it is.
};

}  // namespace

std::unique_ptr<EntryWorkspace> makeHoledWorkspace(const TensorPtr& tensor, const CpSetup& setup,
                                                   const LayoutChoice& choice, const Job& job) {
  const TraceScope scope(job.trace, {.name = "Build layout"});
  return std::make_unique<HoledWorkspace>(tensor, setup, choice, job);
}

}  // namespace fibra::cpu
