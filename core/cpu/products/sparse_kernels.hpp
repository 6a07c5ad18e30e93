#pragma once

#include "fibra/tensor/compressed_rows.hpp"

/// The arithmetic of SpMM, SDDMM and a single MTTKRP: serial, SIMD, and ignorant of how work is
/// shared out.
namespace fibra::cpu {

/// Some columns of a dense matrix, whose rows are `stride` apart.
template <class T>
struct Columns {
  T* values = nullptr;
  std::size_t stride = 0;
};

/// In an MTTKRP, entry e's row of B is multiplied by the row `indices[e]` of each further factor.
template <class T>
struct FurtherFactor {
  const Index* indices = nullptr;
  Columns<const T> rows;
  bool prefetch = false;  ///< If rows of B are.
};

template <class T>
struct SpmmPanel {
  SparseView a;
  Columns<const T> b;
  std::size_t width = 0;
  bool prefetch = false;  ///< Rows of B are asked for some entries before they are needed.
  bool stream = false;    ///< The result goes past the caches. Its rows are whole cache lines.
  std::span<const FurtherFactor<T>> further{};
};

template <class T>
struct SddmmPanel {
  SparseView s;
  Columns<const T> x;
  Columns<const T> y;
  std::size_t width = 0;
  bool prefetch = false;
  bool first = true;  ///< Else the sums of earlier panels are in `out`.
  bool last = true;   ///< The sums are whole, and are multiplied by S.
};

template <class T>
struct SparseKernels {
  /// c[r, :] = Σ A[e] · B[column of e, :] over the entries from bounds[r] up to bounds[r + 1].
  void (*spmm)(const SpmmPanel<T>& panel, std::span<const std::uint64_t> bounds, Columns<double> c);
  /// For the entries from `begin` up to `end`, which may start and stop within rows.
  void (*sddmm)(const SddmmPanel<T>& panel, std::uint64_t begin, std::uint64_t end, double* out);
};

/// For the best instruction set that this processor has.
template <class T>
SparseKernels<T> sparseKernels();

}  // namespace fibra::cpu
