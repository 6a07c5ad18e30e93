#include "fibra/compute/cost_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {
namespace {

constexpr double kNanosecond = 1e-9;

/// Of a recent core, over the reference core. To take a slow one for fast only leaves a job on the
/// CPU.
constexpr double kCorePace = 1.8;

// The CPU's fits, in nanoseconds of the reference core in FP64. docs/reference/device.md compares
// them with runs.
constexpr double kSortedEntry = 25;  ///< In one copy of the tensor.
constexpr double kGather = 1.2;
constexpr double kGatheredColumn = 0.15;
constexpr double kUncachedGather = 5;  ///< How much longer a column takes from main memory.
constexpr double kRowColumn = 8;       ///< Reading and writing a factor.
constexpr double kUpdateFlop = 0.05;
constexpr double kPoissonEntry = 3;  ///< In each inner iteration.
constexpr double kPoissonColumn = 0.3;
constexpr double kSolvedRow = 400;
constexpr double kSolveFlop = 0.04;
constexpr double kTtmcFlop = 0.04;
constexpr double kProjectionFlop = 0.09;
constexpr double kStagedByte = 0.15;
constexpr double kBlcoEntry = 150;

// A GPU's kernels. These are reasoned, not measured.
constexpr double kWaitSeconds = 90e-6;  ///< A few launches and a wait.
constexpr double kSetUpWaits = 20;      ///< Allocations, and the first launches.
constexpr double kShareOfCeiling = 0.8;
/// A card's cache keeps pace with its multiprocessors: 5 TB/s in an H100, and 1.2 in an RTX 4060.
constexpr double kSingleFlopsForCachedByte = 13;
constexpr double kSortedBytes = 200;   ///< For an entry of one copy, in whole sectors.
constexpr double kBytesOfGather = 10;  ///< Its share of the entry's indices and value.
constexpr double kSolveIdleness = 6;   ///< Lanes of a factorisation, for each one that works.
constexpr double kSpgemmTermBytes = 40;

/// A table up to this size stays in the last cache, of a processor or a card.
constexpr double kCacheBytes = 20e6;
constexpr double kInnerIterations = 10;

/// Those that add up.
constexpr std::array kAmounts{&Work::cpuSeconds, &Work::bytes,     &Work::cachedBytes,
                              &Work::flops,      &Work::linkBytes, &Work::hostSeconds,
                              &Work::waits,      &Work::passes};

double valueBytes(Precision precision) { return precision == Precision::Float64 ? 8 : 4; }

void addGathers(Work& work, double gathers, double tableRows, double rowBytes) {
  (tableRows * rowBytes <= kCacheBytes ? work.cachedBytes : work.bytes) += gathers * rowBytes;
}

/// Adds up an iteration.
class Sweep {
 public:
  explicit Sweep(const FitSizes& sizes)
      : sizes_(sizes),
        entries_(static_cast<double>(sizes.entries)),
        order_(static_cast<double>(sizes.shape.size())),
        rank_(sizes.ranks.front()),
        rows_(std::accumulate(sizes.shape.begin(), sizes.shape.end(), 0.0)),
        valueBytes_(valueBytes(sizes.precision)),
        work_{.precision = sizes.precision, .passes = order_} {}

  Work mttkrp() {
    if (const double density = fibra::density(sizes_.shape, sizes_.entries); density >= 0.4) {
      // Both devices read an array twice.
      work_.bytes += 2 * entries_ / density * valueBytes_;
      compute(4 * entries_ / density * rank_, kUpdateFlop);
    } else if (const auto split = shortSplit()) {
      for (const double tuples : *split) gather(entries_ + 3 * tuples, tuples, rank_);
    } else {
      gatherOtherModes(1);
    }
    passOverFactors(2);
    compute(3 * rows_ * rank_ * rank_, kUpdateFlop);
    return finish(1);
  }

  Work poisson() {
    // The CPU gathers a row's products once for all inner iterations. A GPU does so for each.
    gatherOtherModes(kInnerIterations);
    const double visits = kInnerIterations * order_ * entries_;
    nanoseconds_ += visits * (kPoissonEntry + rank_ * kPoissonColumn);
    nanoseconds_ += kInnerIterations * rows_ * rank_ * kRowColumn / 4;
    work_.flops += 4 * visits * rank_;
    passOverFactors(4 * kInnerIterations);
    work_.passes *= kInnerIterations;
    return finish(6);
  }

  Work rowSolves() {
    gatherOtherModes(1);
    passOverFactors(2);
    compute(order_ * entries_ * rank_ * (rank_ + 3), kSolveFlop);
    for (const Index length : sizes_.shape) {
      // With fewer entries in a row than the rank, the CPU solves the smaller dual system.
      const double rows = std::min<double>(length, entries_);
      const double unknowns = std::min(rank_, entries_ / std::max(rows, 1.0));
      nanoseconds_ += rows * (kSolvedRow + unknowns * unknowns * (unknowns + 6) * kSolveFlop);
      work_.flops += rows * rank_ * rank_ * (rank_ + 6) / 3 * kSolveIdleness;
    }
    return finish(4);
  }

  Work ttmc() {
    gatherOtherModes(1);
    const auto cells = static_cast<double>(cellsOf(sizes_.ranks));
    for (std::size_t n = 0; n < sizes_.shape.size(); ++n) {
      const double width = cells / sizes_.ranks[n];
      const double rows = std::min<double>(sizes_.shape[n], entries_);
      // A Y that is small enough to keep is projected several times.
      const double passes = rows * width <= std::max(2 * entries_, 0x1p22) ? 6 : 1;
      compute(2 * entries_ * width, kTtmcFlop);
      compute(4 * passes * rows * cells, kProjectionFlop);
      work_.bytes += (2 + 2 * passes) * rows * width * valueBytes_;
    }
    return finish(6);
  }

 private:
  /// The tuples of each side of the split that both devices would take, if there is one.
  std::optional<std::array<double, 2>> shortSplit() const {
    const double cells =
        std::accumulate(sizes_.shape.begin(), sizes_.shape.end(), 1.0, std::multiplies());
    std::optional<std::array<double, 2>> best;
    double most = entries_ / 3;
    double left = 1;
    for (const Index length : sizes_.shape) {
      left *= length;
      if (std::max(left, cells / left) > most) continue;
      most = std::max(left, cells / left);
      best = {left, cells / left};
    }
    return best;
  }

  void gather(double gathers, double tableRows, double columns, double timesOnGpu = 1) {
    const double rowBytes = columns * valueBytes_;
    nanoseconds_ +=
        gathers * (kGather + rowBytes / 8 * kGatheredColumn *
                                 (tableRows * rowBytes > kCacheBytes ? kUncachedGather : 1));
    addGathers(work_, timesOnGpu * gathers, tableRows, rowBytes);
    work_.bytes += timesOnGpu * gathers * kBytesOfGather;
    work_.flops += timesOnGpu * 1.5 * gathers * columns;
  }

  void gatherOtherModes(double timesOnGpu) {
    for (std::size_t n = 0; n < sizes_.shape.size(); ++n)
      gather(entries_ * (order_ - 1), sizes_.shape[n], sizes_.ranks[n], timesOnGpu);
  }

  /// The CPU has a row in its cache for all that a GPU does in so many passes.
  void passOverFactors(double passesOnGpu) {
    nanoseconds_ += rows_ * rank_ * kRowColumn * valueBytes_ / 8;
    work_.bytes += 2 * passesOnGpu * rows_ * rank_ * valueBytes_;
  }

  void compute(double flops, double nanosecondsEach) {
    nanoseconds_ += flops * nanosecondsEach * valueBytes_ / 8;
    work_.flops += flops;
  }

  Work finish(double waitsForEachMode) {
    work_.cpuSeconds = nanoseconds_ * kNanosecond;
    work_.waits = waitsForEachMode * order_;
    return work_;
  }

  const FitSizes& sizes_;
  double entries_;
  double order_;
  double rank_;
  double rows_;
  double valueBytes_;
  double nanoseconds_ = 0;
  Work work_;
};

double sparseBytes(double rows, double entries, Precision precision) {
  return 8 * rows + entries * (4 + valueBytes(precision));
}

Work sparseByDenseWork(const ProductSizes& sizes, Precision precision, const ProductRates& rates) {
  const bool sampled = sizes.kernel == Kernel::Sddmm;
  const auto rows = static_cast<double>(sizes.rows);
  const auto entries = static_cast<double>(sizes.leftEntries);
  const auto width = static_cast<double>(sampled ? sizes.inner : sizes.columns);
  const auto rightRows = static_cast<double>(sampled ? sizes.columns : sizes.inner);
  const double rowBytes = width * valueBytes(precision);
  const double moved = sparseBytes(rows, entries, precision) + (rows + rightRows) * rowBytes +
                       (sampled ? entries * valueBytes(precision) : 0);
  const double columns =
      sampled ? entries * rates.sddmmColumn : (entries + rows) * rates.spmmColumn;
  Work work{.precision = precision,
            .cpuSeconds = ((entries + rows) * rates.sparseEntry + width * columns) * kNanosecond,
            .bytes = moved,
            .flops = 2 * entries * width,
            .linkBytes = moved,
            .hostSeconds = 2 * rows * rates.sparseEntry * kNanosecond,
            .waits = kSetUpWaits};
  addGathers(work, entries, rightRows, rowBytes);
  return work;
}

Work spgemmWork(const ProductSizes& sizes, SpgemmCounts counts, Precision precision,
                const ProductRates& rates) {
  const auto rows = static_cast<double>(sizes.rows);
  const auto left = static_cast<double>(sizes.leftEntries);
  const double terms = std::max(counts.terms, counts.resultEntries);
  return {.precision = precision,
          .cpuSeconds = (terms * rates.spgemmTerm + counts.resultEntries * rates.spgemmEntry +
                         left * rates.sparseEntry) *
                        kNanosecond,
          .bytes = 2 * terms * kSpgemmTermBytes,
          .flops = 2 * terms,
          .linkBytes = sparseBytes(
              4 * rows + static_cast<double>(sizes.inner),
              2 * left + static_cast<double>(sizes.rightEntries) + counts.resultEntries, precision),
          // The host counts each row's products and bins the rows. It also first touches the
          // result's pages, which is half of what an entry costs the CPU.
          .hostSeconds = ((left + 10 * rows) * rates.sparseEntry +
                          counts.resultEntries * rates.spgemmEntry / 2) *
                         kNanosecond,
          .waits = 2 * kSetUpWaits};
}

Work denseWork(const ProductSizes& sizes, Precision precision, const ProductRates& rates) {
  const auto rows = static_cast<double>(sizes.rows);
  const auto inner = static_cast<double>(sizes.inner);
  const auto columns = static_cast<double>(sizes.columns);
  // Register tiles are 4 rows by 8 columns, however small the product is.
  const double terms = std::max(rows, 4.0) * inner * std::max(columns, 8.0);
  const double operands = (rows + columns) * inner;
  const double moved = (operands + rows * columns) * valueBytes(precision);
  return {
      .precision = precision,
      .cpuSeconds = (terms * (sizes.kernel == Kernel::Dense ? rates.denseTerm : rates.thinTerm) +
                     operands * rates.denseCell) *
                    kNanosecond,
      .bytes = moved,
      .flops = 3 * terms,
      .linkBytes = moved,
      .waits = kSetUpWaits};
}

}  // namespace

Work& Work::operator+=(const Work& other) {
  for (const auto amount : kAmounts) this->*amount += other.*amount;
  tensorBytes = std::max(tensorBytes, other.tensorBytes);
  factorBytes = std::max(factorBytes, other.factorBytes);
  return *this;
}

Work Work::times(double count) const {
  Work work = *this;
  for (const auto amount : kAmounts) work.*amount *= count;
  return work;
}

double speedupOf(int threads) { return kCorePace * std::pow(threads, 0.8); }

// The shorter of the two hides only in part behind the longer.
double GpuSeconds::kernels() const {
  return std::max(memory, arithmetic) + std::min(memory, arithmetic) / 4;
}

double secondsOnCpu(const Work& work) { return work.cpuSeconds / speedupOf(availableThreads()); }

GpuSeconds secondsOnGpu(const Work& work, const Card& card) {
  const Ceilings& most = card.ceilings;
  const double speedup = speedupOf(availableThreads());
  const double room = std::max(0.0, static_cast<double>(card.memoryBytes) - work.factorBytes);
  const double streamed = std::max(0.0, work.tensorBytes - room);
  // A tensor that is streamed is sorted on the host.
  const double sorting = streamed > 0 ? work.tensorBytes / 16 * kBlcoEntry * kNanosecond : 0;
  return {
      .memory = (work.bytes / most.bytesPerSecond +
                 work.cachedBytes * kSingleFlopsForCachedByte / most.singleFlops) /
                kShareOfCeiling,
      .arithmetic = work.flops / kShareOfCeiling /
                    (work.precision == Precision::Float64 ? most.doubleFlops : most.singleFlops),
      .moving = work.linkBytes *
                    std::max(1 / most.linkBytesPerSecond, kStagedByte * kNanosecond / speedup) +
                streamed * work.passes / most.linkBytesPerSecond +
                (work.hostSeconds + sorting) / speedup,
      .waiting = work.waits * kWaitSeconds};
}

SpgemmCounts SpgemmCounts::ofTerms(double terms, const ProductSizes& sizes) {
  const double cells =
      std::max(1.0, static_cast<double>(sizes.rows) * static_cast<double>(sizes.columns));
  return {terms, -cells * std::expm1(-terms / cells)};
}

Work productWork(const ProductSizes& sizes, SpgemmCounts counts, Precision precision,
                 const ProductRates& rates) {
  if (sizes.kernel == Kernel::Spmm || sizes.kernel == Kernel::Sddmm)
    return sparseByDenseWork(sizes, precision, rates);
  return sizes.kernel == Kernel::Spgemm ? spgemmWork(sizes, counts, precision, rates)
                                        : denseWork(sizes, precision, rates);
}

Work maskedWork(const ProductSizes& sizes, double maskEntries, double terms, Precision precision,
                const ProductRates& rates) {
  const auto left = static_cast<double>(sizes.leftEntries);
  return {.precision = precision,
          .cpuSeconds =
              (maskEntries * rates.sparseEntry + (terms + left) * rates.maskedTerm) * kNanosecond,
          .bytes = terms * kSpgemmTermBytes,
          .flops = 2 * terms,
          .linkBytes =
              sparseBytes(static_cast<double>(sizes.rows + sizes.columns) + maskEntries,
                          left + static_cast<double>(sizes.rightEntries) + maskEntries, precision),
          // One thread lists the pairs, however many there are.
          .hostSeconds =
              maskEntries * 10 * rates.sparseEntry * kNanosecond * speedupOf(availableThreads()),
          .waits = kSetUpWaits};
}

Work mttkrpWork(const Shape& shape, double entries, double rank, Precision precision,
                const ProductRates& rates) {
  const auto order = static_cast<double>(shape.size());
  const double rows = std::accumulate(shape.begin(), shape.end(), 0.0);
  const double rowBytes = rank * valueBytes(precision);
  const double gathers = entries * (order - 1);
  Work work{.precision = precision,
            .cpuSeconds = gathers * (rates.sparseEntry + rank * rates.spmmColumn) * kNanosecond,
            .bytes = entries * kSortedBytes,
            .flops = 1.5 * gathers * rank,
            .linkBytes = entries * (4 * order + valueBytes(precision)) + rows * rowBytes,
            .waits = 2 * kSetUpWaits};
  addGathers(work, gathers, rows, rowBytes);
  return work;
}

Work preparingWork(const FitSizes& sizes) {
  const auto entries = static_cast<double>(sizes.entries);
  const auto order = static_cast<double>(sizes.shape.size());
  const double bytes = valueBytes(sizes.precision);
  const double factors =
      std::inner_product(sizes.shape.begin(), sizes.shape.end(), sizes.ranks.begin(), 0.0,
                         std::plus(), std::multiplies<double>()) *
      bytes;
  const double copy = entries * (4 * order + bytes);
  return {.precision = sizes.precision,
          .cpuSeconds = entries * order * kSortedEntry * kNanosecond,
          .bytes = entries * order * kSortedBytes,
          .linkBytes = copy + factors,
          .waits = 3 * kSetUpWaits,
          .tensorBytes = sizes.kernel == FitKernel::Mttkrp ? entries * (8 + bytes) : copy,
          .factorBytes = 1.5 * factors};
}

Work startWork(const FitSizes& sizes, std::size_t maxIterations, double tolerance) {
  const auto times = [&](const Work& iteration, std::size_t usual) {
    return iteration.times(
        static_cast<double>(tolerance > 0 ? std::min(usual, maxIterations) : maxIterations));
  };
  Sweep sweep(sizes);
  switch (sizes.kernel) {
    case FitKernel::Poisson:
      return times(sweep.poisson(), 100);
    case FitKernel::RowSolves:
      return times(sweep.rowSolves(), 50);
    case FitKernel::Ttmc:
      return times(sweep.ttmc(), 10);
    case FitKernel::Mttkrp:
      break;
  }
  return times(sweep.mttkrp(), 50);
}

}  // namespace fibra
