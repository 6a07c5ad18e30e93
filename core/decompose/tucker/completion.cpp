#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/system.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/decompose/tucker/core_walk.hpp"
#include "fibra/decompose/tucker/fitting.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra {
namespace {

constexpr std::size_t kRampIterations = 10;
constexpr std::size_t kCoreSteps = 3;
constexpr std::size_t kBlockEntries = 1 << 12;

using Vector = std::vector<double>;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Each part of a pass over the entries sums into a core of its own. Their number does not depend
/// on the threads.
std::uint64_t partsOfPass(std::uint64_t entries, std::uint64_t coreCells) {
  return std::clamp<std::uint64_t>(std::min(entries / kBlockEntries, (1 << 23) / coreCells), 1, 64);
}

/// Minimises Σ (x − m)² over the entries + λ ‖M‖² over all cells, by rows of the factors and by
/// conjugate gradients for the core. The factors are kept orthonormal, so that ‖M‖ = ‖core‖.
///
/// λ falls to next to nothing over the first iterations. Without it, a random start's unknown cells
/// often grow without bound.
class TuckerCompletion final : public TuckerFitting {
 public:
  TuckerCompletion(const Backend& backend, TensorPtr tensor, const Statistics& statistics,
                   const TuckerOptions& options, const Job& job)
      : tensor_(std::move(tensor)),
        options_(options),
        trace_(job.trace),
        plan_(planTuckerCompletion(backend, tensor_->shape(), count(), options)),
        valueScale_(std::sqrt(count()) / statistics.norm),
        knownShare_(density(tensor_->shape(), count())) {
    const StopScope stoppable(job.stop);
    for (std::size_t n = 0; n < tensor_->order(); ++n) {
      Slices& slices = slices_.emplace_back(Buffer<std::uint64_t>(count()));
      slices.starts = countingSort(
          count(), tensor_->length(n),
          [indices = tensor_->indices(n)](auto e) { return indices[e]; },
          [&](std::size_t e, std::size_t place) { slices.entries[place] = e; });
    }
  }

  MemoryPlan plan() const override { return plan_; }
  double valueScale() const override { return valueScale_; }
  void begin(std::size_t start, const std::stop_token& stop) override {
    stop_ = stop;
    seeds_ = Random(options_.seed + start);
    const TuckerPtr initial = start == 0 ? options_.initial : nullptr;
    iteration_ = 0;
    rampIterations_ = initial ? 0 : std::min(kRampIterations, options_.maxIterations / 2);
    factors_.assign(tensor_->order(), {});
    core_.assign(cellsOf(options_.ranks), 0);
    if (initial) addMultiple(core_, valueScale_, initial->core);
    unexplained_ = 0;
    const std::vector<Matrix> given =
        initial ? initial->factors : singularFactors(*tensor_, options_, start, stop);
    for (std::size_t n = 0; n < factors_.size(); ++n) {
      setFactor(n, !given.empty()
                       ? given[n]
                       : randomMatrix(tensor_->length(n), options_.ranks[n], seeds_.bits(), 0));
    }
    const StopScope stoppable(stop_);
    if (!initial) addMultiple(core_, 1 / knownShare_, pass(core_, valueScale_).gradient);
  }

  bool update(std::size_t mode) override {
    const StopScope stoppable(stop_);
    const TraceScope scope(trace_, {.name = "Row solves"});
    const Matrix cross = unfolded(core_, options_.ranks, mode);
    Matrix penalty = crossProduct(cross, cross);
    for (double& value : penalty.values()) value *= ridge();
    // The elements of an orthonormal factor have a variance of 1 / length, which gives each row a
    // prior. It holds back rows with few entries, and vanishes with the noise.
    for (std::size_t r = 0;
         r < penalty.rows() && !options_.isPlain() && iteration_ >= rampIterations_; ++r)
      penalty(r, r) += noise() * tensor_->length(mode);
    Matrix factor(tensor_->length(mode), cross.columns());
    const std::size_t blockRows = kBlockEntries * factor.rows() / count() + 1;
    parallelBlocks(factor.rows(), blockRows, [&](std::size_t begin, std::size_t end) {
      CoreContraction walk(*tensor_, factors_, mode, cross.values());
      for (std::size_t i = begin; i < end; ++i)
        solveRow(slices_[mode].of(i), walk, penalty, factor.row(i));
    });
    const StopScope whole({});
    setFactor(mode, factor);
    return true;
  }

  IterationResult endIteration() override {
    const TraceScope scope(trace_, {.name = "Core solve"});
    Pass last = pass(core_, valueScale_);
    if (!stop_.stop_requested()) {
      improveCore(std::move(last.gradient));
      last = pass(core_, valueScale_);
    }
    if (!std::isfinite(last.squares))
      throw Error("The model grew past the range of the numbers. Try lower ranks.");
    const bool ramping = iteration_++ < rampIterations_;
    unexplained_ = last.squares / static_cast<double>(count());
    return IterationResult::ofFit(1 - std::sqrt(unexplained_), Precision::Float64, ramping);
  }

  void setAside(bool /*lasting*/) override {
    best_ = {tensor_->modes(), {core_.begin(), core_.end()}, std::move(factors_)};
  }
  TuckerModel takeModel() override { return std::move(best_); }

 private:
  /// The entries by their index in one mode, and then in their own order.
  struct Slices {
    Buffer<std::uint64_t> entries;
    Buffer<std::uint64_t> starts{};

    std::span<const std::uint64_t> of(std::size_t index) const {
      return std::span(entries).subspan(starts[index], starts[index + 1] - starts[index]);
    }
  };

  /// With r_e = scale · x_e − m_e
  struct Pass {
    Vector gradient;  ///< Σ r_e ∂m_e / ∂core
    double squares = 0;
  };

  std::size_t count() const { return tensor_->entryCount(); }

  /// At first, an unknown cell weighs as a zero with the share of the known ones.
  double ridge() const {
    if (iteration_ >= rampIterations_) return 1e-12 * knownShare_;
    return knownShare_ *
           std::pow(1e-3, static_cast<double>(iteration_) / static_cast<double>(rampIterations_));
  }

  /// The noise's variance: that of the residual times n / (n − p), for p numbers and n cells.
  double noise() const {
    const double fitted =
        freeNumbers(tensor_->shape(), options_.ranks) / static_cast<double>(count());
    // With about as many numbers as cells there is no residual to go by. A small table may be
    // exact.
    const bool blind = fitted > (count() < 100 ? 1 : 0.7);
    return std::max(unexplained_ / std::max(1 - fitted, 0.3), blind ? 0.01 : 0);
  }

  void solveRow(std::span<const std::uint64_t> entries, CoreContraction& walk,
                const Matrix& penalty, std::span<double> row) const {
    if (entries.empty()) return;
    const std::size_t rank = row.size();
    Matrix gram = penalty;
    Vector right(rank);
    stoppableFor(entries.size(), [&](std::size_t k) {
      const std::span z = walk.at(entries[k]);
      addMultiple(right, tensor_->values()[entries[k]] * valueScale_, z);
      for (std::size_t r = 0; r < rank; ++r) addMultiple(gram.row(r), z[r], z);
    });
    double trace = 0;
    for (std::size_t r = 0; r < rank; ++r) trace += gram(r, r);
    for (std::size_t r = 0; r < rank; ++r) gram(r, r) += 1e-13 * trace;
    // The inverse is T Tᵀ.
    const Matrix root = orthonormalizer(std::move(gram));
    Vector half(rank);
    for (std::size_t r = 0; r < rank; ++r) addMultiple(half, right[r], root.row(r));
    for (std::size_t r = 0; r < rank; ++r) row[r] = dot(root.row(r), half);
  }

  /// Keeps an orthonormal basis of it, and the core takes the rest. Random columns stand in for the
  /// directions that it lacks.
  void setFactor(std::size_t mode, const Matrix& factor) {
    auto [squares, rotation] = solveEigensystem(crossProduct(factor, factor));
    Matrix basis = product(factor, rotation);
    for (std::size_t r = 0; r < squares.size(); ++r) {
      if (squares[r] <= 1e-14 * squares[0]) randomizeColumn(basis, r, seeds_.bits(), -1);
    }
    factors_[mode] = orthonormalized(std::move(basis));
    foldInto(core_, options_.ranks, mode,
             product(unfolded(core_, options_.ranks, mode), crossProduct(factor, factors_[mode])));
  }

  Pass pass(std::span<const double> core, double scale) const {
    const std::size_t last = factors_.size() - 1;
    const std::span indices = tensor_->indices(last);
    std::vector<Pass> parts(partsOfPass(count(), core.size()));
    parallelFor(parts.size(), [&](std::size_t part) {
      CoreContraction walk(*tensor_, factors_, last, core);
      CoreExpansion sum(*tensor_, factors_, last);
      double squares = 0;
      const std::size_t end = count() * (part + 1) / parts.size();
      for (std::size_t e = count() * part / parts.size(); e < end; ++e) {
        const std::span row = factors_[last].row(indices[e]);
        const double residual = scale * tensor_->values()[e] - dot(walk.at(e), row);
        squares += residual * residual;
        sum.add(e, residual, row);
      }
      parts[part] = {sum.takeSum(), squares};
    });
    for (const Pass& part : std::span(parts).subspan(1)) {
      addMultiple(parts[0].gradient, 1, part.gradient);
      parts[0].squares += part.squares;
    }
    return std::move(parts[0]);
  }

  /// The normal equations are near a multiple of the identity, so a few steps do.
  void improveCore(Vector residual) {
    addMultiple(residual, -ridge(), core_);
    Vector direction = residual;
    for (std::size_t step = 0; step < kCoreSteps && !stop_.stop_requested(); ++step) {
      const double before = dot(residual, residual);
      Vector change = pass(direction, 0).gradient;
      addMultiple(change, -ridge(), direction);
      const double length = quotientOrZero(before, -dot(direction, change));
      if (length == 0) return;
      addMultiple(core_, length, direction);
      addMultiple(residual, length, change);
      const double kept = dot(residual, residual) / before;
      for (std::size_t k = 0; k < direction.size(); ++k)
        direction[k] = residual[k] + kept * direction[k];
    }
  }

  TensorPtr tensor_;
  const TuckerOptions& options_;
  Trace* trace_;
  MemoryPlan plan_;
  double valueScale_;  ///< To a root mean square of 1.
  double knownShare_;
  std::vector<Slices> slices_;
  std::stop_token stop_;
  Random seeds_{0};
  double unexplained_ = 0;  ///< After the last iteration.
  std::size_t iteration_ = 0;
  std::size_t rampIterations_ = 0;
  std::vector<Matrix> factors_;
  Vector core_;
  TuckerModel best_;
};

}  // namespace

MemoryPlan planTuckerCompletion(const Backend& backend, const Shape& shape, std::uint64_t entries,
                                const TuckerOptions& options) {
  if (backend.kind() == DeviceKind::Gpu)
    throw DoesNotFit("Only the CPU fits Tucker over the known cells (--device cpu).");
  const std::uint64_t coreCells = cellsOf(options.ranks);
  std::uint64_t numbers =
      shape.size() * entries + (partsOfPass(entries, coreCells) + 5) * coreCells;
  for (std::size_t n = 0; n < shape.size(); ++n)
    numbers += shape[n] * (4 * std::uint64_t{options.ranks[n]} + 1);
  MemoryPlan plan{numbers * sizeof(double),
                  std::min(availableMemory(), options.memoryLimit.value_or(UINT64_MAX)), false,
                  "known cells by slices"};
  if (plan.bytes <= plan.availableBytes) return plan;
  throw DoesNotFit(formatted("Tucker over the known cells needs {}, and {} are available.",
                             formatBytes(plan.bytes), formatBytes(plan.availableBytes)));
}

std::unique_ptr<TuckerFitting> prepareTuckerCompletion(const Backend& backend, TensorPtr tensor,
                                                       const Statistics& statistics,
                                                       const TuckerOptions& options,
                                                       const Job& job) {
  return std::make_unique<TuckerCompletion>(backend, std::move(tensor), statistics, options, job);
}

}  // namespace fibra
