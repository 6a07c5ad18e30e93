#pragma once

#include <cstddef>
#include <span>

#include "fibra/base/buffer.hpp"

namespace fibra {

/// A dense row-major matrix, in memory that someone else owns.
struct DenseView {
  std::size_t rows = 0;
  std::size_t columns = 0;
  const double* values = nullptr;

  const double* row(std::size_t i) const { return values + i * columns; }
};

/// A dense row-major matrix.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns, double fill = 0)
      : rows_(rows), columns_(columns), values_(rows * columns, fill) {}

  /// For a caller that will write every element.
  static Matrix uninitialized(std::size_t rows, std::size_t columns) {
    return holding(rows, columns, Buffer<double>(rows * columns));
  }

  /// The reverse of `release`. There are `rows` × `columns` values.
  static Matrix holding(std::size_t rows, std::size_t columns, Buffer<double> values) {
    Matrix matrix;
    matrix.rows_ = rows;
    matrix.columns_ = columns;
    matrix.values_ = std::move(values);
    return matrix;
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  double& operator()(std::size_t i, std::size_t j) { return values_[i * columns_ + j]; }
  double operator()(std::size_t i, std::size_t j) const { return values_[i * columns_ + j]; }
  std::span<double> row(std::size_t i) { return values().subspan(i * columns_, columns_); }
  std::span<const double> row(std::size_t i) const {
    return values().subspan(i * columns_, columns_);
  }
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }

  Buffer<double> release() && { return std::move(values_); }
  DenseView view() const { return {rows_, columns_, values_.data()}; }

  bool operator==(const Matrix&) const = default;

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Buffer<double> values_;
};

}  // namespace fibra
