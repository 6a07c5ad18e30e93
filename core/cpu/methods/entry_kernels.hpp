#pragma once

#include <functional>

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/cpu/cp/kernels.hpp"

/// The arithmetic of an `EntryWorkspace`: serial, SIMD, and ignorant of how work is shared out.
/// Each kernel first packs the entries' π side by side in `pack`.
namespace fibra::cpu {

/// The entries that are packed at a time where they are used once.
inline constexpr std::size_t kChunkEntries = 64;

/// Room for the π of `entries` entries, at least `kChunkEntries`.
template <class T>
struct Pack {
  Pack(std::size_t count, std::size_t stride) : entries(count), rows((count + 6) * stride) {}

  std::size_t entries;
  Buffer<T> rows;
};

/// Inner iterations of Poisson CP on consecutive rows, which do not depend on each other.
template <class T>
struct PoissonPass {
  const T* from = nullptr;
  T* to = nullptr;
  std::uint8_t* rising = nullptr;  ///< Gets whether the last Φ was above 1.
  std::span<double> violations;    ///< One for each iteration, raised to these rows' largest.
  T floor = 0;
  T valueUnit = 1;  ///< 1 / valueScale
  /// If set, it finds a row's Φ from its B.
  std::function<void(const T* b, T* phi)> phiOf{};
};

template <class T>
struct PoissonKernels {
  void (*poissonRows)(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
                      const PoissonPass<T>& pass, Pack<T>& pack);
  /// `phi` = Σ x π / max(b · π, floor)
  void (*sumRatios)(const Products<T>& products, EntryRange entries, const T* b, T floor,
                    Pack<T>& pack, T* phi);
  /// Adds to the three `EntrySums`, for the model b · π. Without a floor, not to the logarithms'.
  void (*addEntrySums)(const Products<T>& products, EntryRange entries, const T* b, double floor,
                       Pack<T>& pack, double* sums);
};

template <class T>
struct SolveKernels {
  /// Adds the upper triangle of Σ π πᵀ to `system`, and Σ x π to the row after it.
  void (*addNormalEquations)(const Products<T>& products, EntryRange entries, Pack<double>& pack,
                             double* system);
  /// Solves such a system, which it overwrites, for the row `u`.
  void (*solveSystem)(double* system, std::size_t rank, std::size_t stride, const RowSolve& solve,
                      T* u);
  /// Both, for consecutive rows. `system` is scratch.
  void (*solveRows)(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
                    std::size_t rank, const RowSolve& solve, Pack<double>& pack, double* system,
                    T* u);
};

/// For the best instruction set that this processor has.
template <class T>
PoissonKernels<T> poissonKernels();
template <class T>
SolveKernels<T> solveKernels();

}  // namespace fibra::cpu
