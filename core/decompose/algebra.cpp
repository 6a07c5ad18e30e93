#include "fibra/decompose/algebra.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"

namespace fibra {
namespace {

constexpr std::size_t kTaskRows = 1 << 11;
constexpr std::size_t kMostParts = 16;

/// Calls `visit(cell of the array, row, column)`.
template <class Visit>
void forEachCell(const Shape& shape, std::size_t mode, Visit visit) {
  std::size_t after = 1;
  for (std::size_t n = mode + 1; n < shape.size(); ++n) after *= shape[n];
  for (std::size_t cell = 0, cells = cellsOf(shape), before = 0; cell < cells; ++before) {
    for (std::size_t column = 0; column < shape[mode]; ++column) {
      for (std::size_t k = 0; k < after; ++k) visit(cell++, before * after + k, column);
    }
  }
}

}  // namespace

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix c(a.rows(), b.columns());
  parallelBlocks(a.rows(), kTaskRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t k = 0; k < a.columns(); ++k) addMultiple(c.row(i), a(i, k), b.row(k));
    }
  });
  return c;
}

Matrix crossProduct(const Matrix& a, const Matrix& b) {
  const std::size_t partRows = std::max(kTaskRows, a.rows() / kMostParts + 1);
  std::vector parts(a.rows() / partRows + 1, Matrix(a.columns(), b.columns()));
  parallelBlocks(a.rows(), partRows, [&](std::size_t begin, std::size_t end) {
    Matrix& part = parts[begin / partRows];
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t r = 0; r < a.columns(); ++r) addMultiple(part.row(r), a(i, r), b.row(i));
    }
  });
  for (std::size_t k = 1; k < parts.size(); ++k)
    addMultiple(parts[0].values(), 1, parts[k].values());
  return std::move(parts[0]);
}

void multiplyElements(Matrix& a, const Matrix& b) {
  for (std::size_t k = 0; k < a.values().size(); ++k) a.values()[k] *= b.values()[k];
}

Matrix cosinesOf(const Matrix& gram, double deadNorm) {
  std::vector<double> norms(gram.rows());
  for (std::size_t r = 0; r < norms.size(); ++r) {
    if (const double norm = std::sqrt(gram(r, r)); norm > deadNorm) norms[r] = norm;
  }
  Matrix cosines(norms.size(), norms.size());
  for (std::size_t r = 0; r < norms.size(); ++r) {
    for (std::size_t s = 0; s < norms.size(); ++s)
      cosines(r, s) = quotientOrZero(gram(r, s), norms[r] * norms[s]);
  }
  return cosines;
}

std::vector<double> normalizeColumns(Matrix& matrix, ColumnSize size) {
  const UnitColumns unit(measureColumns(matrix), size);
  scaleColumns(matrix, unit.multipliers);
  return unit.sizes;
}

void scaleColumns(Matrix& matrix, std::span<const double> scales) {
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t r = 0; r < scales.size(); ++r) matrix(i, r) *= scales[r];
  }
}

void randomizeColumn(Matrix& matrix, std::size_t column, std::uint64_t seed, double low) {
  const Random random(seed, column);
  for (std::size_t i = 0; i < matrix.rows(); ++i)
    matrix(i, column) = low + (1 - low) * random.uniformAt(i);
}

Matrix orthonormalizer(Matrix gram) {
  const std::size_t size = gram.rows();
  Matrix steps(size, size);
  for (std::size_t k = 0; k < size; ++k) steps(k, k) = 1;
  for (std::size_t k = 0; k < size; ++k) {
    const double inverse = quotientOrZero(1, gram(k, k));
    for (std::size_t r = k + 1; r < size; ++r) {
      const double multiple = gram(k, r) * inverse;
      addMultiple(gram.row(r), -multiple, gram.row(k));
      for (std::size_t i = 0; i <= k; ++i) steps(i, r) -= multiple * steps(i, k);
    }
    for (std::size_t i = 0; i <= k; ++i) steps(i, k) *= std::sqrt(inverse);
  }
  return steps;
}

Matrix orthonormalized(Matrix matrix) {
  for (int round = 0; round < 2; ++round)
    matrix = product(matrix, orthonormalizer(crossProduct(matrix, matrix)));
  return matrix;
}

Matrix unfolded(std::span<const double> array, const Shape& shape, std::size_t mode) {
  Matrix unfolding = Matrix::uninitialized(array.size() / shape[mode], shape[mode]);
  forEachCell(shape, mode, [&](std::size_t cell, std::size_t row, std::size_t column) {
    unfolding(row, column) = array[cell];
  });
  return unfolding;
}

void foldInto(std::span<double> array, const Shape& shape, std::size_t mode,
              const Matrix& unfolding) {
  forEachCell(shape, mode, [&](std::size_t cell, std::size_t row, std::size_t column) {
    array[cell] = unfolding(row, column);
  });
}

}  // namespace fibra
