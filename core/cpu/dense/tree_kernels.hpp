#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

/// The arithmetic of a dense tensor: serial, SIMD, and ignorant of how work is shared out. The
/// lanes run along the cells, so that a low rank leaves none idle.
namespace fibra::cpu {

/// Marks an unknown cell. It adds nothing to a sum, and a known zero is stored as +0.
inline constexpr double kHole = -0.0;

inline bool isHole(double cell) { return cell == 0 && std::signbit(cell); }

/// Part of a row-major matrix.
template <class T>
struct Cells {
  const T* values;
  std::size_t stride;
  std::size_t rows;
  std::size_t columns;
};

/// Part of a matrix of bits. Bit b of words[w · stride + i] is that of row i and column 32 w + b.
struct Bits {
  static constexpr std::size_t kWordBits = 32;

  const std::uint32_t* words;
  std::size_t stride;
  std::size_t rows;
  std::size_t columns;
};

/// Vectors that lie `stride` apart, one for each component.
template <class T>
struct Strands {
  T* values;
  std::size_t stride;

  T* operator[](std::size_t r) const { return values + r * stride; }
  /// From their element `first` on.
  Strands from(std::size_t first) const { return {values + first, stride}; }
};

template <class T>
struct TreeKernels {
  using Contract = void (*)(const Cells<T>& x, Strands<const T> k, std::size_t rank,
                            Strands<T> out);

  Contract addRowDots;     ///< out[r][i] += Σ_j x(i, j) k[r][j]
  Contract addColumnSums;  ///< out[r][j] += Σ_i x(i, j) k[r][i]
  /// out[r][i] = Σ k[r][j] over the columns j whose bit is set in row i.
  void (*sumSubsets)(const Bits& x, Strands<const T> k, std::size_t rank, Strands<T> out);
  /// Adds Σ x m and Σ (x − m)² over the known cells, where m(i, j) = Σ_r left[r][i] right[r][j].
  void (*addResiduals)(const Cells<T>& x, Strands<const T> left, Strands<const T> right,
                       std::size_t rank, double* sums);
};

/// For the best instruction set that this processor has.
template <class T>
TreeKernels<T> treeKernels();

}  // namespace fibra::cpu
