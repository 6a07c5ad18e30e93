#include "fibra/cpu/methods/entry_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "methods/solve_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_packs.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void addNormalEquations(const Products<T>& products, EntryRange entries, Pack<double>& pack,
                        double* system) {
  const std::size_t stride = products.stride;
  double* packed = pack.rows.data();
  forEachChunk(products, entries, packed, [&](std::uint64_t first, std::size_t count) {
    for (std::size_t i = 0; i < stride; i += kTileRows) {
      multiplyBand<double, true>(
          {packed + i, 1, stride, packed, count, stride, system + i * stride},
          hwy::RoundDownTo(i, kLanes<double>));
    }
    double values[kChunkEntries] = {};
    std::copy_n(products.values + first, count, values);
    addRows(packed, count, stride, values, system + stride * stride);
  });
}

/// Adds the ridge and the jitter to the diagonal, and returns them; 0 for a system of zeros.
double addRidge(double* system, std::size_t size, std::size_t stride, const RowSolve& solve) {
  double trace = 0;
  for (std::size_t r = 0; r < size; ++r) trace += system[r * stride + r];
  if (trace == 0) return 0;
  const double ridge = std::max(solve.ridge + solve.jitter * trace, 1e-300);
  for (std::size_t r = 0; r < size; ++r) system[r * stride + r] += ridge;
  return ridge;
}

/// Elimination on the upper triangle of a symmetric system (LDLᵀ). No pivot is below the ridge.
void eliminate(double* system, std::size_t size, std::size_t stride, double ridge, double* x) {
  constexpr Tag<double> kTag;
  for (std::size_t k = 0; k < size; ++k) {
    double* pivotRow = system + k * stride;
    const double inverse = pivotRow[k] = 1 / std::max(pivotRow[k], ridge);
    for (std::size_t r = k + 1; r < size; ++r) {
      const double multiple = pivotRow[r] * inverse;
      x[r] -= multiple * x[k];
      double* row = system + r * stride;
      for (std::size_t c = hwy::RoundDownTo(r, kLanes<double>); c < size; c += kLanes<double>) {
        hn::Store(hn::NegMulAdd(hn::Set(kTag, multiple), hn::Load(kTag, pivotRow + c),
                                hn::Load(kTag, row + c)),
                  kTag, row + c);
      }
    }
  }
  for (std::size_t r = size; r-- > 0;) {
    x[r] *= system[r * stride + r];
    for (std::size_t k = 0; k < r; ++k) x[k] -= system[k * stride + r] * x[r];
  }
}

/// Coordinate descent, which keeps the gradient b − G u in place of b.
template <class T>
void descendRow(double* system, std::size_t rank, std::size_t stride, std::size_t sweeps, T* u) {
  double* HWY_RESTRICT gradient = system + stride * stride;
  const auto moveBy = [&](std::size_t r, double step) {
    for (std::size_t c = 0; step != 0 && c < rank; ++c)
      gradient[c] -= step * system[r * stride + c];
  };
  for (std::size_t r = 0; r < rank; ++r) {
    for (std::size_t c = 0; c < r; ++c) system[r * stride + c] = system[c * stride + r];
    moveBy(r, u[r]);
  }
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t r = 0; r < rank; ++r) {
      const double old = u[r];
      u[r] = static_cast<T>(std::max(0.0, old + gradient[r] / system[r * stride + r]));
      moveBy(r, u[r] - old);
    }
  }
}

template <class T>
void solveSystem(double* system, std::size_t rank, std::size_t stride, const RowSolve& solve,
                 T* u) {
  const double ridge = addRidge(system, rank, stride, solve);
  if (ridge == 0) {
    std::fill_n(u, rank, T{0});
  } else if (solve.nonNegativeSweeps > 0) {
    descendRow(system, rank, stride, solve.nonNegativeSweeps, u);
  } else {
    double* x = system + stride * stride;
    eliminate(system, rank, stride, ridge, x);
    for (std::size_t r = 0; r < rank; ++r) u[r] = static_cast<T>(x[r]);
  }
}

/// For fewer entries than the rank: u = Πᵀ (Π Πᵀ + ρ I)⁻¹ x, which is the smaller system.
template <class T>
void solveByEntries(const Products<T>& products, EntryRange entries, const RowSolve& solve,
                    double* packed, double* system, T* u) {
  const std::size_t stride = products.stride;
  const std::size_t count = entries.end - entries.begin;
  packProducts(products, entries, packed);
  std::fill_n(system, count * stride, 0.0);
  for (std::size_t e = 0; e < count; ++e)
    dotRows(packed, count, stride, packed + e * stride, system + e * stride);
  double* row = system + stride * stride;
  std::fill_n(row, stride, 0.0);
  if (const double ridge = addRidge(system, count, stride, solve); ridge > 0) {
    double x[kChunkEntries] = {};
    std::copy_n(products.values + entries.begin, count, x);
    eliminate(system, count, stride, ridge, x);
    addRows(packed, count, stride, x, row);
  }
  for (std::size_t r = 0; r < stride; ++r) u[r] = static_cast<T>(row[r]);
}

template <class T>
void solveRows(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
               std::size_t rank, const RowSolve& solve, Pack<double>& pack, double* system, T* u) {
  [[maybe_unused]] const FlushSubnormals flush;
  const std::size_t stride = products.stride;
  for (std::size_t row = 0; row < rows; ++row, u += stride) {
    const EntryRange entries{offsets[row], offsets[row + 1]};
    const std::size_t count = entries.end - entries.begin;
    if (count == 0 || (count < std::min(rank, kChunkEntries) && solve.nonNegativeSweeps == 0)) {
      solveByEntries(products, entries, solve, pack.rows.data(), system, u);
      continue;
    }
    std::fill_n(system, (stride + 1) * stride, 0.0);
    addNormalEquations(products, entries, pack, system);
    solveSystem(system, rank, stride, solve, u);
  }
}

template <class T>
SolveKernels<T> kernelTable() {
  return {&addNormalEquations<T>, &solveSystem<T>, &solveRows<T>};
}

SolveKernels<double> doubleSolveKernels() { return kernelTable<double>(); }
SolveKernels<float> floatSolveKernels() { return kernelTable<float>(); }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleSolveKernels);
HWY_EXPORT(floatSolveKernels);

template <>
SolveKernels<double> solveKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleSolveKernels)();
}

template <>
SolveKernels<float> solveKernels() {
  return HWY_DYNAMIC_DISPATCH(floatSolveKernels)();
}

}  // namespace fibra::cpu
#endif
