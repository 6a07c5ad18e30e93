#pragma once

#include <array>

#include "fibra/compute/multiplier.hpp"
#include "fibra/gpu/cp/launchers.hpp"
#include "fibra/gpu/kernels/product_arguments.hpp"

/// Each function queues the kernels of a product on operands that are on the device, for T of
/// `float` or `double`.
namespace fibra::gpu {

constexpr std::uint64_t roundUp(std::uint64_t count, std::uint64_t size) {
  return divideUp(count, size) * size;
}

/// Between the rows of a dense matrix on the device: whole packs, but for a sparse product's
/// vector.
constexpr std::uint64_t strideOf(Kernel kernel, std::uint64_t columns, std::uint64_t valueBytes) {
  const bool vector = columns == 1 && (kernel == Kernel::Spmm || kernel == Kernel::Sddmm);
  return vector ? 1 : roundUp(columns, 16 / valueBytes);
}

/// Work starts after what is on `main`, and what is put on `main` later starts after it.
class ComputeStreams {
 public:
  ComputeStreams(const Device& device, Trace* trace)
      : main(device, trace, 1), side(device, trace, 2) {}

  /// Runs `first(stream)` and `second(stream)` side by side if both have work.
  template <class First, class Second>
  void sideBySide(bool both, First first, Second second) {
    if (both) {
      main.record(forked_);
      side.wait(forked_);
    }
    first(main);
    second(both ? side : main);
    if (both) {
      side.record(joined_);
      main.wait(joined_);
    }
  }

  Stream main;
  Stream side;

 private:
  Event forked_;
  Event joined_;
};

/// How a sparse matrix's rows fall to the two kernels.
struct RowCounts {
  std::uint64_t segments = 0;
  std::uint64_t sharedRows = 0;  ///< Those with several segments.
  std::uint64_t longRows = 0;    ///< Those with any.
  std::uint64_t longEntries = 0;
  std::uint64_t shortRows = 0;
  std::uint64_t shortEntries = 0;
};

struct SparseWork {
  Kernel kernel;
  RowCounts counts;
  std::uint64_t width;
  double freshShare;  ///< Of the dense rows that it gathers.
};

/// SpMM or SDDMM. Sets the arguments' items, teams and groups.
template <class T>
void launchSparse(ComputeStreams& streams, const SparseWork& work, SparseArguments<T> arguments);

template <class T>
struct DenseWork {
  ProductSizes sizes;
  bool transposed = false;  ///< A is `inner` × `rows`.
  bool tiled = false;       ///< In tiles of 64 × 64, whatever the sizes' kernel.
  bool adds = false;
  const T* a = nullptr;
  const T* b = nullptr;
  T* result = nullptr;

  /// Then only the result's upper triangle is written.
  bool symmetric() const { return sizes.kernel == Kernel::Gram && !tiled && a == b; }
};

/// No size may be 0.
template <class T>
void launchDense(Stream& stream, const DenseWork<T>& work);

/// An SpGEMM's rows are binned by their greatest possible length. Bin k has tables of
/// `kFewestSlots` × 2ᵏ slots, and the last takes the rest through a bitmap.
inline constexpr unsigned kFewestSlots = 32;
inline constexpr unsigned kHashBins = 8;

constexpr unsigned binOf(std::uint64_t length, std::uint64_t columns) {
  unsigned bin = columns > UINT32_MAX ? kHashBins : 0;
  while (bin < kHashBins && length > (kFewestSlots << bin) / 4 * 3) ++bin;
  return bin;
}

struct RowBin {
  std::uint64_t rows = 0;
  std::uint64_t entries = 0;  ///< Of A.
  std::uint64_t products = 0;
  std::uint64_t results = 0;  ///< 0 in the symbolic pass.
};

struct SpgemmWork {
  bool numeric;
  std::uint64_t columns;
  double freshShare;  ///< Of the entries of B that it reads.
  std::array<RowBin, kHashBins + 1> bins{};
};

/// The arguments' `rows` are those of all bins, in the bins' order.
template <class T>
void launchSpgemm(ComputeStreams& streams, const SpgemmWork& work, SpgemmArguments<T> arguments);

/// The rows of a masked SpGEMM's pairs, summed over the pairs.
struct MaskedWork {
  std::uint64_t shorterEntries = 0;
  std::uint64_t probes = 0;        ///< The most steps that searches of the longer rows take.
  std::uint64_t operandBytes = 0;  ///< Of X and Y, each row once.
};

/// Sets the arguments' lanes. There must be a pair.
template <class T>
void launchMasked(Stream& stream, const MaskedWork& work, MaskedArguments<T> arguments);

}  // namespace fibra::gpu
