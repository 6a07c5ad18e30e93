#pragma once

#include <vector>

#include "fibra/tensor/compressed_rows.hpp"

/// The entries of a masked SpGEMM: serial, and ignorant of how work is shared out.
namespace fibra::cpu {

/// out[e] = mask[e] · ⟨x[i, :], y[j, :]⟩. The mask's columns need not rise, and `out` may be its
/// values.
struct MaskedOperands {
  SparseView mask;
  SparseView x;
  SparseView y;
  double* out = nullptr;
};

struct MaskEntry {
  std::uint64_t number;
  Index row;
  Index column;
};

/// One thread's work space.
template <class T>
struct alignas(64) MaskedWork {
  /// A row of X with all its columns. It stays for the next task, which may go on in that row.
  Buffer<T> denseRow;
  std::span<const Index> scattered;  ///< The columns that it holds.
  /// Entries whose row of Y is far longer than that of X, and which were therefore left out.
  std::vector<MaskEntry> postponed;
  std::uint64_t terms = 0;  ///< The entries of rows that were walked.
};

/// For the mask's entries from `begin` up to `end`, which may start and stop within rows.
template <class T>
using MaskedKernel = void (*)(const MaskedOperands& operands, std::uint64_t begin,
                              std::uint64_t end, MaskedWork<T>& work);

template <class T>
struct MaskedKernels {
  /// Each row of Y gathers from `denseRow`.
  MaskedKernel<T> gathering;
  /// The shorter row's columns are sought in the longer. Nothing is postponed.
  MaskedKernel<T> searching;
};

/// For the best instruction set that this processor has.
template <class T>
MaskedKernels<T> maskedKernels();

}  // namespace fibra::cpu
