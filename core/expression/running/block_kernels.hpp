#pragma once

#include <cstdint>
#include <span>

#include "fibra/expression/language/tokens.hpp"

/// The arithmetic of a pass, on a block of cells: serial and SIMD.
namespace fibra::expression {

/// For each cell, where a row starts in a dense array.
struct Rows {
  const double* values = nullptr;
  const std::uint64_t* starts = nullptr;
  bool prefetch = false;
};

struct BlockKernels {
  using Binary = void (*)(const double* a, const double* b, std::size_t count, double* out);

  Binary add;
  Binary multiply;  ///< As `times`.
  Binary divide;    ///< As `over`.
  void (*apply)(Function function, const double* a, std::size_t count, double* out);
  double (*sum)(const double* a, std::size_t count);
  /// For each cell, the sum over `width` columns of the product of its rows. 0 · ∞ gives NaN.
  void (*dots)(std::span<const Rows> factors, std::size_t width, std::size_t count, double* out);
};

/// For the best instruction set that this processor has.
BlockKernels blockKernels();

}  // namespace fibra::expression
