#pragma once

#include <vector>

#include "fibra/tensor/columns.hpp"
#include "fibra/tensor/mode.hpp"

/// Dense algebra on the host, for factors and small cores. The bits do not depend on the threads.
namespace fibra {

/// A · B
Matrix product(const Matrix& a, const Matrix& b);
/// Aᵀ · B
Matrix crossProduct(const Matrix& a, const Matrix& b);
/// A = A ∘ B
void multiplyElements(Matrix& a, const Matrix& b);
/// Between the columns that have this Gram matrix. 0 for a column whose norm is at most `deadNorm`.
Matrix cosinesOf(const Matrix& gram, double deadNorm = 0);

inline void addMultiple(std::span<double> sum, double scale, std::span<const double> values) {
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += scale * values[k];
}

inline double quotientOrZero(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : 0;
}

/// Divides each column by its size, and returns the sizes. A column of zeros stays.
std::vector<double> normalizeColumns(Matrix& matrix, ColumnSize size);
void scaleColumns(Matrix& matrix, std::span<const double> scales);
/// Fills the chosen column with numbers from [`low`, 1).
void randomizeColumn(Matrix& matrix, std::size_t column, std::uint64_t seed, double low);

/// Gram-Schmidt, for columns that are far from dependent.
Matrix orthonormalized(Matrix matrix);
/// One round of it: the T for which U T is orthonormal, from UᵀU. A second mends what that squares.
Matrix orthonormalizer(Matrix gram);

/// A dense array whose last mode varies fastest, with a column for each index of `mode`.
Matrix unfolded(std::span<const double> array, const Shape& shape, std::size_t mode);
void foldInto(std::span<double> array, const Shape& shape, std::size_t mode,
              const Matrix& unfolding);

}  // namespace fibra
