#pragma once

#include "fibra/base/job.hpp"
#include "fibra/tensor/matrix.hpp"

/// The arithmetic of dense products: serial, SIMD, and ignorant of how work is shared
/// out.
namespace fibra::cpu {

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A right operand in the precision of the product, its rows padded with zeros to whole vectors.
template <class T>
struct Packed {
  const T* values = nullptr;
  std::size_t width = 0;
  std::size_t stride = 0;
};

template <class T>
struct DenseKernels {
  std::size_t lanes;
  /// `c` = A[rows, inner] · B[inner, :]. With `stream` it goes past the caches, and its rows are
  /// whole cache lines.
  void (*timesThin)(DenseView a, Range rows, Range inner, Packed<T> b, double* c, bool stream);
  /// `c` += A[rows, :]ᵀ · B[rows, :]. If A is B, only the upper triangle is whole.
  void (*addGram)(DenseView a, DenseView b, Range rows, double* c);
  /// Sets those rows and columns of `c`, which is all of A · B or Aᵀ · B. It heeds a stop.
  void (*multiplyBlock)(DenseView a, bool transposeA, DenseView b, Range rows, Range columns,
                        double* c, const Job& job);
  /// Multiplies and adds in registers alone, and returns the flops.
  double (*spin)(std::size_t rounds);
};

/// For the best instruction set that this processor has.
template <class T>
DenseKernels<T> denseKernels();

/// Both take whole cache lines. The copy goes past the caches.
void streamValues(const double* from, std::size_t count, double* to);
double sumValues(const double* values, std::size_t count);

}  // namespace fibra::cpu
