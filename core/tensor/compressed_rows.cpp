#include "fibra/tensor/compressed_rows.hpp"

#include <algorithm>

#include "fibra/tensor/sorting.hpp"

namespace fibra {

CompressedRows transposed(const SparseView& matrix) {
  Buffer<Index> rowOf(matrix.entries());
  parallelBlocks(matrix.rows(), 1 << 12, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::fill(rowOf.data() + matrix.offsets[i], rowOf.data() + matrix.offsets[i + 1],
                static_cast<Index>(i));
    }
  });
  CompressedRows result{
      matrix.rows(), {}, Buffer<Index>(matrix.entries()), Buffer<double>(matrix.entries())};
  result.offsets = countingSort(
      matrix.entries(), matrix.columns, [&](std::size_t e) { return matrix.indices[e]; },
      [&](std::size_t e, std::size_t position) {
        result.indices[position] = rowOf[e];
        result.values[position] = matrix.values[e];
      });
  return result;
}

}  // namespace fibra
