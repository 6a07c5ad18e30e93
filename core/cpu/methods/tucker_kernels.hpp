#pragma once

#include "fibra/cpu/cp/kernels.hpp"

/// The arithmetic of a `TuckerWorkspace`, in FP64 whatever the factors' precision: serial, SIMD,
/// and ignorant of how work is shared out.
namespace fibra::cpu {

/// The fibres that are multiplied at a time.
inline constexpr std::size_t kChunkFibres = 32;

/// The other modes' factors, as Y's rows hold their Kronecker product.
struct KroneckerShape {
  std::size_t width = 0;
  std::array<std::size_t, kMaxCpOrder> ranks{};
  std::array<std::size_t, kMaxCpOrder> strides{};

  /// The product of all ranks but the last.
  std::size_t heads() const {
    std::size_t product = 1;
    for (std::size_t k = 0; k + 1 < width; ++k) product *= ranks[k];
    return product;
  }
  std::size_t columns() const { return heads() * ranks[width - 1]; }
  /// A row of Y is padded to whole tiles of 4.
  std::size_t rowLength() const { return (columns() + 3) / 4 * 4; }

  /// Of the Kronecker product of the modes from k on, with the last one padded to its stride.
  std::size_t sumsLength(std::size_t k) const {
    return k + 1 == width ? strides[k] : ranks[k] * sumsLength(k + 1);
  }
  std::size_t headLength(std::size_t k) const { return (ranks[k] + 3) / 4 * 4; }
  /// Those sums are written in whole tiles of 4.
  std::size_t sumsRoom(std::size_t k) const {
    return k + 1 == width ? strides[k] : headLength(k) * sumsLength(k + 1);
  }
  std::size_t levelRoom(std::size_t k) const {
    return kChunkFibres * (headLength(k) + sumsLength(k + 1)) + sumsRoom(k + 1);
  }
  std::size_t scratchSize() const {
    std::size_t size = sumsRoom(0);
    for (std::size_t k = 0; k + 1 < width; ++k) size += levelRoom(k);
    return size;
  }
};

template <class T>
struct TuckerKernels {
  /// Writes a row of Y for the entries from offsets[r] up to offsets[r + 1].
  void (*sumKronecker)(const Products<T>& products, const KroneckerShape& shape,
                       const std::uint64_t* offsets, std::size_t rows, double* scratch, double* y);
  /// For up to `kBlockRows` rows of Y, which is readable up to a whole tile of 4 rows: writes
  /// U = Y · directions to `u` and to `scratch`, and adds YᵀU to `cross`. All but Y have `stride`.
  void (*projectRows)(const double* y, std::size_t rows, std::size_t rowLength,
                      const double* directions, std::size_t stride, double* scratch, double* cross,
                      T* u);
};

/// For the best instruction set that this processor has.
template <class T>
TuckerKernels<T> tuckerKernels();

}  // namespace fibra::cpu
