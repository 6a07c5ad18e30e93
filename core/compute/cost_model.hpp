#pragma once

#include <optional>

#include "fibra/base/profile.hpp"
#include "fibra/compute/multiplier.hpp"

/// How long a fit or a product would take on the CPU and on a GPU, from its sizes alone.
namespace fibra {

/// Nanoseconds that the CPU's products take on the reference core, that of a 2 GHz Xeon.
struct ProductRates {
  /// For each entry, and for each of its dense columns.
  double sparseEntry = 2;
  double spmmColumn = 0.3;
  double sddmmColumn = 0.35;
  double denseCell = 0.5;  ///< Of a dense product's operands.

  /// For each multiply-add, and for each entry of an SpGEMM's result.
  double thinTerm = 0.1;
  double denseTerm = 0.15;
  double spgemmTerm = 5;
  double spgemmEntry = 8;
  double maskedTerm = 1.5;
};

/// What a computation asks of each device.
struct Work {
  Precision precision = Precision::Float64;
  double cpuSeconds = 0;  ///< All of it, on the reference core.

  // On a GPU:
  double bytes = 0;        ///< To and from the card's memory.
  double cachedBytes = 0;  ///< Gathered from tables that its cache holds.
  double flops = 0;        ///< More than are done, for a kernel that leaves lanes idle.
  double linkBytes = 0;
  double hostSeconds = 0;  ///< On that core, beside staging what crosses the link.
  double waits = 0;        ///< Round trips of the host to the card.
  /// What the card cannot hold of `tensorBytes` beside `factorBytes` is sent in each pass.
  double tensorBytes = 0;
  double factorBytes = 0;
  double passes = 0;

  /// Another computation on the same prepared tensor follows this one.
  Work& operator+=(const Work& other);
  /// So many times the work, on a tensor of the same size.
  Work times(double count) const;
};

struct Card {
  Ceilings ceilings;
  std::uint64_t memoryBytes = 0;
};

/// An H100 by its data sheet. It stands for a card that is not known yet.
inline constexpr Card kFastCard{{3.35e12, 34e12, 67e12, 55e9}, std::uint64_t{80} << 30};

/// What so many threads gain over the reference core. The kernels are bound by memory, so each
/// further thread gains less.
double speedupOf(int threads);

struct GpuSeconds {
  double memory = 0;
  double arithmetic = 0;
  double moving = 0;  ///< Across the link, with the host's part in that.
  double waiting = 0;

  double kernels() const;
  double total() const { return kernels() + moving + waiting; }
};

/// With the threads that the caller may use.
double secondsOnCpu(const Work& work);
GpuSeconds secondsOnGpu(const Work& work, const Card& card);

/// The sizes of an SpGEMM that only its operands' entries tell.
struct SpgemmCounts {
  double terms = 0;
  double resultEntries = 0;

  /// As if the terms fell on the result's cells at random.
  static SpgemmCounts ofTerms(double terms, const ProductSizes& sizes);
};

/// Of any kernel but the MTTKRP.
Work productWork(const ProductSizes& sizes, SpgemmCounts counts, Precision precision,
                 const ProductRates& rates = {});
/// `sizes` are those of X · Yᵀ, and `terms` the entries of Y in the rows that the mask names.
Work maskedWork(const ProductSizes& sizes, double maskEntries, double terms, Precision precision,
                const ProductRates& rates = {});
Work mttkrpWork(const Shape& shape, double entries, double rank, Precision precision,
                const ProductRates& rates = {});

/// What dominates an iteration.
enum class FitKernel { Mttkrp, Poisson, RowSolves, Ttmc };

struct FitSizes {
  FitKernel kernel = FitKernel::Mttkrp;
  Shape shape;
  std::uint64_t entries = 0;
  Shape ranks;  ///< For each mode.
  Precision precision = Precision::Float64;
};

/// Sorting the tensor, bringing it to the device, and fetching one model.
Work preparingWork(const FitSizes& sizes);
/// One start. With a tolerance, it is taken to end after as many iterations as is usual.
Work startWork(const FitSizes& sizes, std::size_t maxIterations, double tolerance);

}  // namespace fibra
