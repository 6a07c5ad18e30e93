#include <bit>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/entry_passes.hpp"
#include "fibra/decompose/cp/host_fitting.hpp"
#include "fibra/models/drawn_cells.hpp"

namespace fibra {
namespace {

/// Up to so many cells, or so many for each entry, every zero is visited.
constexpr double kFewCells = 3e5;
constexpr double kCellsPerEntry = 4;
constexpr std::size_t kLeastDraws = 200'000;
constexpr std::size_t kRankOneIterations = 8;
/// A loading stays above this share of its column's mean, as one of zero could not grow.
constexpr double kLeastLoading = 1e-9;

/// With its zeros stored, if that takes little.
TensorPtr visitedCells(const TensorPtr& tensor, bool absentUnknown) {
  const auto cells = static_cast<double>(cellsOf(tensor->shape()));
  if (absentUnknown || tensor->isFull() ||
      cells > std::max(kFewCells, kCellsPerEntry * tensor->entryCount()))
    return tensor;
  Buffer<double> values(cellsOf(tensor->shape()), 0);
  for (std::size_t e = 0; e < tensor->entryCount(); ++e) {
    std::size_t cell = 0;
    for (std::size_t n = 0; n < tensor->order(); ++n)
      cell = cell * tensor->length(n) + tensor->indices(n)[e];
    values[cell] = tensor->values()[e];
  }
  return std::make_shared<const SparseTensor>(
      SparseTensor::full(tensor->modes(), std::move(values)));
}

std::vector<double> columnSums(const Matrix& factor) {
  std::vector<double> sums(factor.columns());
  for (std::size_t i = 0; i < factor.rows(); ++i) addMultiple(sums, 1, factor.row(i));
  return sums;
}

/// Each loading is multiplied by the ratio of its gradient's falling part to its rising part.
///
/// In sparse data every cell first counts as a zero, and the entries then correct that. The zeros'
/// loss is Σ m, which is known exactly, times the mean of loss / m over cells that are drawn in
/// proportion to m. That ratio is bounded, so the model cannot gain by avoiding the sample.
class Multiplicative final : public HostFitting {
 public:
  Multiplicative(const CpProblem& problem, const Job& job)
      : HostFitting(problem),
        loss_(*findMethod(options().method).loss),
        trace_(job.trace),
        visited_(visitedCells(problem.tensor, options().absentUnknown)),
        sampled_(!options().absentUnknown && !visited_->isFull()),
        passes_(problem.backend, visited_, options().precision, job),
        shape_(options().dispersion.value_or(1)) {
    if (&loss_ == &kGammaDeviance)
      valueScale_ =
          unitScale(problem.statistics.sum / static_cast<double>(problem.statistics.entries));
    workspace_->memory = passes_.plan();
    if (sampled_) workspace_->memory.layout += ", and sampled zeros";
    if (&loss_ == &kNegativeBinomialDeviance && !options().dispersion) estimateDispersion(job);
    setConstant(total() / cells());
    drawZeros();
    constant_ = deviance();
    iterate(kRankOneIterations, job);
    rankOne_ = std::max(deviance(), 1e-9 * constant_ + 1e-12);
  }

  void restart(const std::stop_token& /*stop*/) override { iteration_ = 0; }

  void setFactors(std::size_t start) override {
    if (!setStartingFactors(start, ColumnSize::Sum)) scaleToData();
    drawZeros();
  }

  void adopt(std::vector<double> weights) override {
    absorb(std::move(weights));
    if (iteration_ == 0) drawZeros();
  }

  bool updateFactor(std::size_t mode) override {
    const std::size_t count = visited_->entryCount();
    // A 1 rises as a 0 does.
    const bool corrects = !sampled_ || &loss_ != &kBernoulliDeviance;
    Buffer<double> falls(count);
    Buffer<double> rises(corrects ? count : 0);
    {
      const TraceScope scope(
          trace_,
          {.name = "Slopes of the loss", .flops = count * order() * rank(), .mode = mode + 1});
      passes_.sumOver(mode, factors(), [&](std::size_t e, double x, double m) {
        const auto [rise, fall] = loss_.slopes(x * valueScale_, m, shape_);
        falls[e] = fall;
        if (corrects) rises[e] = rise - (sampled_ ? loss_.slopes(0, m, shape_).rise : 0);
        return 0.0;
      });
    }
    Matrix& factor = factors()[mode];
    const Matrix fall = passes_.mttkrp(mode, std::move(falls), factors());
    const Matrix rise = corrects ? passes_.mttkrp(mode, std::move(rises), factors())
                                 : Matrix(factor.rows(), rank());
    const std::vector<double> others = massesWithout(mode);
    for (std::size_t i = 0; i < factor.rows(); ++i) {
      for (std::size_t r = 0; r < others.size(); ++r)
        factor(i, r) *= quotientOrZero(
            fall(i, r), rise(i, r) + (sampled_ ? others[r] * zeroRises_[mode](i, r) : 0));
    }
    const std::vector<double> sums = columnSums(factor);
    for (std::size_t k = 0; k < factor.values().size(); ++k)
      factor.values()[k] = std::max(factor.values()[k], kLeastLoading * sums[k % sums.size()] /
                                                            static_cast<double>(factor.rows()));
    return true;
  }

  IterationResult endIteration() override {
    balance();
    // The sample follows the model while that moves fast, and then stays, so that the fit can
    // settle.
    ++iteration_;
    if (std::has_single_bit(iteration_) && iteration_ <= 64) drawZeros();
    const double own = deviance();
    if (!std::isfinite(own))
      throw Error("The deviance is beyond the range of the numbers. Try FP64, or scale the data.");
    const double norm = problem_.statistics.norm * valueScale_;
    const double missed = passes_.sumOver(0, factors(), [&](std::size_t /*e*/, double x, double m) {
      return x * valueScale_ * (x * valueScale_ - 2 * m) + (sampled_ ? 0 : m * m);
    });
    return {.unexplained = own / rankOne_,
            // Less than this cannot be told from the sample's noise.
            .rounding = sampled_ ? 1e-5 : 16 * roundingOf(options().precision),
            .fit = fitOfShare((missed + (sampled_ ? modelSquare() : 0)) / (norm * norm)),
            .logLikelihood = -own / 2,
            .likelihoodRange = LikelihoodRange{-rankOne_ / 2, 0}};
  }

  void conclude(CpResult& result) override {
    FitRun& run = result.run;
    if (&loss_ == &kNegativeBinomialDeviance) run.lossShape = shape_;
    if (&loss_ == &kGammaDeviance) run.dispersion = -2 * run.logLikelihood.value_or(0) / cells();
    run.constantLikelihood = -constant_ / 2;
  }

 private:
  double total() const { return problem_.statistics.sum * valueScale_; }
  double cells() const {
    return static_cast<double>(visited_->entryCount()) /
           (sampled_ ? density(visited_->shape(), visited_->entryCount()) : 1);
  }

  /// Each component's sum over all cells, leaving out one mode.
  std::vector<double> massesWithout(std::size_t mode) const {
    std::vector<double> masses(rank(), 1);
    for (std::size_t n = 0; n < order(); ++n) {
      if (n != mode)
        std::ranges::transform(masses, columnSums(factors()[n]), masses.begin(), std::multiplies());
    }
    return masses;
  }

  double mass() const {
    const std::vector<double> masses = massesWithout(order());
    return std::reduce(masses.begin(), masses.end());
  }

  void scaleToData() {
    const double known =
        options().absentUnknown ? density(visited_->shape(), visited_->entryCount()) : 1;
    absorb(std::vector(rank(), total() / known / mass()));
  }

  void iterate(std::size_t count, const Job& job) {
    for (iteration_ = 0; iteration_ < count; endIteration()) {
      job.throwIfStopped();
      for (std::size_t n = 0; n < order(); ++n) updateFactor(n);
    }
  }

  void drawZeros() {
    if (!sampled_) return;
    zeros_ = drawCells(storedWeights(), factors(), std::max(kLeastDraws, visited_->entryCount()),
                       options().seed);
    lossOfZeros();
  }

  /// Of all cells, as if they were zero. It also averages their slopes by the index and component
  /// that they were drawn from.
  double lossOfZeros() {
    const TraceScope scope(trace_,
                           {.name = "Sampled zeros", .flops = zeros_.size() * order() * rank()});
    atZeros_.resize(zeros_.size());
    constexpr std::size_t kBlock = 4096;
    std::vector<double> sums(zeros_.size() / kBlock + 1);
    parallelBlocks(zeros_.size(), kBlock, [&](std::size_t begin, std::size_t end) {
      std::array<const double*, kMaxCpOrder> rows{};
      double sum = 0;
      for (std::size_t k = begin; k < end; ++k) {
        for (std::size_t n = 0; n < order(); ++n)
          rows[n] = factors()[n].row(zeros_.indices[n][k]).data();
        const double m = atZeros_[k] =
            std::max(sumOfProducts({rows.data(), order()}, rank()), 1e-100);
        sum += loss_.value(0, m, shape_) / m;
      }
      sums[begin / kBlock] = sum;
    });
    zeroRises_.resize(order());
    parallelFor(order(), [&](std::size_t n) {
      // A loading too slight to be drawn lies where m is near 0, and the slope near 1.
      constexpr double kPrior = 1e-9;
      Matrix counts(factors()[n].rows(), rank(), kPrior);
      Matrix rises = counts;
      for (std::size_t k = 0; k < zeros_.size(); ++k) {
        ++counts(zeros_.indices[n][k], zeros_.components[k]);
        rises(zeros_.indices[n][k], zeros_.components[k]) +=
            loss_.slopes(0, atZeros_[k], shape_).rise;
      }
      std::ranges::transform(rises.values(), counts.values(), rises.values().begin(),
                             std::divides());
      zeroRises_[n] = std::move(rises);
    });
    return mass() * std::accumulate(sums.begin(), sums.end(), 0.0) /
           std::max<double>(zeros_.size(), 1);
  }

  double deviance() {
    const double zeros = sampled_ ? lossOfZeros() : 0;
    const TraceScope scope(
        trace_, {.name = "Deviance", .flops = visited_->entryCount() * order() * rank()});
    return zeros + passes_.sumOver(0, factors(), [&](std::size_t /*e*/, double x, double m) {
      return loss_.value(x * valueScale_, m, shape_) - (sampled_ ? loss_.value(0, m, shape_) : 0);
    });
  }

  /// The r of greatest likelihood for a brief fit. It then stays, so that deviances can be
  /// compared.
  void estimateDispersion(const Job& job) {
    for (std::size_t n = 0; n < order(); ++n)
      factors()[n] = randomMatrix(visited_->length(n), options().rank, options().seed + n, 0.1);
    scaleToData();
    drawZeros();
    for (const std::size_t iterations : {24, 8}) {
      iterate(iterations, job);
      shape_ = likeliestDispersion();
    }
  }

  double likeliestDispersion() const {
    constexpr std::size_t kMostWeighed = 100'000;
    const std::size_t step = visited_->entryCount() / kMostWeighed + 1;
    std::vector<std::pair<double, double>> some((visited_->entryCount() + step - 1) / step);
    passes_.sumOver(0, factors(), [&](std::size_t e, double x, double m) {
      if (e % step == 0) some[e / step] = {x, m};
      return 0.0;
    });
    const std::size_t zeroStep = atZeros_.size() / kMostWeighed + 1;
    const double zeroWeight =
        sampled_ ? mass() * static_cast<double>(zeroStep) / static_cast<double>(atZeros_.size())
                 : 0;
    const auto likelihood = [&](double r) {
      double sum = 0;
      for (const auto& [x, m] : some)
        sum += (x > 0 ? std::lgamma(x + r) - std::lgamma(r) - x * std::log(r + m) : 0) -
               (sampled_ ? 0 : r * std::log1p(m / r));
      sum *= static_cast<double>(step);
      for (std::size_t k = 0; k < atZeros_.size(); k += zeroStep)
        sum -= zeroWeight * r * std::log1p(atZeros_[k] / r) / atZeros_[k];
      return sum;
    };
    double best = 1;
    for (int halvings = 0; halvings < 7; ++halvings) {
      const double factor = std::pow(100, std::ldexp(1, -halvings));
      best = std::ranges::max({best, best / factor, best * factor}, {}, likelihood);
    }
    return best;
  }

  const Loss& loss_;
  Trace* trace_;
  TensorPtr visited_;
  bool sampled_;  ///< The zeros are not among the visited cells.
  EntryPasses passes_;
  double shape_;
  double constant_ = 0;  ///< The deviance of the mean…
  double rankOne_ = 1;   ///< …and of the rank-1 model.
  std::size_t iteration_ = 0;
  DrawnCells zeros_;
  std::vector<double> atZeros_;
  std::vector<Matrix> zeroRises_;
};

}  // namespace

void checkCounts(const Shape& /*shape*/, const Statistics& statistics,
                 const CpOptions& /*options*/) {
  if (statistics.minimum < 0)
    throw Error(
        formatted("The negative binomial is for counts, which cannot be negative, but the data has "
                  "values down to {}.",
                  formatNumber(statistics.minimum)));
}

void checkPresence(const Shape& /*shape*/, const Statistics& statistics,
                   const CpOptions& /*options*/) {
  if (!statistics.counts() || statistics.maximum > 1)
    throw Error(
        formatted("Bernoulli CP is for values of 0 and 1, but the data's run from {} to {}. Reduce "
                  "it to presence first (prepare presence), or use Poisson CP for counts.",
                  formatNumber(statistics.minimum), formatNumber(statistics.maximum)));
}

void checkAmounts(const Shape& shape, const Statistics& statistics, const CpOptions& options) {
  if (statistics.minimum <= 0 || (!options.absentUnknown && !fillsShape(shape, statistics.entries)))
    throw Error(
        "Gamma CP is for amounts above zero, and the data has zeros or negative values. Mark those "
        "as unknown if they were not measured, or use non-negative CP.");
}

std::unique_ptr<CpFitting> prepareMultiplicative(const CpProblem& problem, const Job& job) {
  return std::make_unique<Multiplicative>(problem, job);
}

}  // namespace fibra
