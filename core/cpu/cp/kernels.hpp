#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "fibra/compute/backend.hpp"

/// The CPU's arithmetic: serial, SIMD, and ignorant of how work is shared out.
/// A "table" is a row-major matrix whose rows are `stride` long, zero past the rank.
namespace fibra::cpu {

/// Index arrays go on for this many entries past their end, so that prefetching needs no test.
inline constexpr std::size_t kPrefetchEntries = 16;
/// Vectors of a row that are summed in registers at once.
inline constexpr std::size_t kPanelVectors = 8;
/// The rows that `updateRows` takes at a time. Its three buffers stay in the first-level cache.
inline constexpr std::size_t kBlockRows = 32;

/// Entry e stands for the row vector values[e] · ∘_k tables[k][indices[e · width + k], :].
template <class T>
struct Products {
  std::size_t width = 0;
  std::array<const T*, kMaxCpOrder> tables{};
  const Index* indices = nullptr;
  const T* values = nullptr;
  const float* narrowValues = nullptr;  ///< If set, `sumRows` and `addRuns` read these instead.
  std::size_t stride = 0;
  unsigned prefetch = 0;  ///< Bit k: table k is too large for the core's own caches.
  /// If set, `sumRows` takes offsets of `Fibres`, and `indices` has only each entry's last.
  const std::uint32_t* fibreStarts = nullptr;
  const Index* fibreIndices = nullptr;
};

struct EntryRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Some consecutive entries of one row.
struct Run {
  Index row;
  std::uint32_t count;
};

/// Buffers of `updateRows`, in FP64 whatever the factors' precision.
struct UpdateBuffers {
  std::size_t stride = 0;
  const double* transform = nullptr;  ///< stride × stride; null stands for the identity.
  double* scratch = nullptr;          ///< 2 × kBlockRows × stride
  double* gram = nullptr;             ///< stride × stride. Only the upper triangle is whole.
  double* innerProducts = nullptr;    ///< stride
};

/// A `NonNegativeStep`, and the buffers of `descendRows`.
struct DescentBuffers {
  const NonNegativeStep* step = nullptr;
  std::size_t stride = 0;
  double* scratch = nullptr;        ///< 2 × kBlockRows × stride
  double* innerProducts = nullptr;  ///< stride
};

template <class T>
struct Kernels {
  /// A stride must be a multiple of this.
  std::size_t lanes;
  /// out[r, :] = the sum of the entries from offsets[r] up to offsets[r + 1].
  void (*sumRows)(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
                  T* out);
  /// Adds the entries of each run to its row of `out`. The runs follow each other from `first` on.
  void (*addRuns)(const Products<T>& products, std::uint64_t first, std::span<const Run> runs,
                  T* out);
  /// For up to `kBlockRows` rows M: writes U = M · transform to `out`, which may be M or null, and
  /// adds UᵀU and the columns' ⟨U, M⟩ to the buffers.
  void (*updateRows)(const T* m, std::size_t rows, const UpdateBuffers& buffers, T* out);
  /// For up to `kBlockRows` rows M: takes the step on the rows `u`, and adds the columns' ⟨U, M⟩.
  void (*descendRows)(const T* m, std::size_t rows, const DescentBuffers& buffers, T* u);

  std::size_t strideFor(std::size_t rank) const { return (rank + lanes - 1) / lanes * lanes; }
};

/// For the best instruction set that this processor has.
template <class T>
Kernels<T> kernels();
std::string instructionSet();

}  // namespace fibra::cpu
