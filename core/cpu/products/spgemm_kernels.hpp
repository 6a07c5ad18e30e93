#pragma once

#include <utility>
#include <vector>

#include "fibra/cpu/products/dense_kernels.hpp"
#include "fibra/tensor/compressed_rows.hpp"

/// The rows of an SpGEMM: serial, and ignorant of how work is shared out.
namespace fibra::cpu {

inline constexpr std::size_t kWordBits = 64;

/// A pattern whose columns are packed into words of 64 bits. Columns that lie close together, as in
/// a mesh, are then merged many at a time.
struct WordRows {
  Buffer<std::uint64_t> offsets;  ///< Empty if the pattern was not packed.
  Buffer<Index> words;
  Buffer<std::uint64_t> bits;
};

/// One thread's work space. A word is 64 columns, and a group is 64 words.
template <class T>
struct Accumulator {
  Buffer<std::uint64_t> columnBits;  ///< For each word.
  Buffer<Index> rowOfWord;           ///< In counting, 1 + the row that a word's bits belong to.

  /// For filling, and all zeros between rows, as the bits then are. The flags are whole groups.
  Buffer<T> sums;
  Buffer<std::uint8_t> wordFlags;
  Buffer<std::uint8_t> groupFlags;

  std::vector<std::pair<Index, T>> terms;  ///< All that sorting needs.
};

struct SpgemmOperands {
  SparseView a;
  SparseView b;
  WordRows packedB;
  bool sorting = false;  ///< A row's terms are sorted, where otherwise a bitmap orders its columns.
};

template <class T>
struct SpgemmKernels {
  /// `lengths[i]` = the entries of the result's row i.
  void (*count)(const SpgemmOperands& operands, Range rows, Accumulator<T>& work,
                std::uint64_t* lengths);
  void (*fill)(const SpgemmOperands& operands, Range rows, Accumulator<T>& work,
               CompressedRows& result);
};

/// For the best instruction set that this processor has, which counts and finds bits at once.
template <class T>
SpgemmKernels<T> spgemmKernels();

}  // namespace fibra::cpu
