#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fibra/tensor/compressed_rows.hpp"
#include "fibra/tensor/matrix.hpp"
#include "library.hpp"

namespace fibra::bench {

/// One way in which a program computes a product, with all that can be prepared done already.
struct Contender {
  std::string program;
  std::function<void()> run;
  /// Runs once, and returns the result's values in row-major order.
  std::function<std::vector<double>()> values;
};

using Contenders = std::vector<Contender>;

/// For a product that is written to `c`.
Contender writingTo(Matrix& c, std::string program, const std::function<void()>& run);

Contenders mklSpmm(const Library& mkl, const SparseView& a, const Matrix& b, Matrix& c);

void startGraphBlas(const Library& graphBlas);
Contenders graphBlasSpmm(const Library& graphBlas, const SparseView& a, const Matrix& b);
Contenders graphBlasSquare(const Library& graphBlas, const SparseView& a);

/// `c` = A · B or Aᵀ · B.
Contenders openBlasProduct(const Library& openBlas, const Matrix& a, bool transposeA,
                           const Matrix& b, Matrix& c);

}  // namespace fibra::bench
