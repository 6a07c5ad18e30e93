#pragma once

#include <algorithm>
#include <vector>

#include "fibra/compute/backend.hpp"
#include "fibra/gpu/methods/launchers.hpp"
#include "fibra/gpu/runtime/memory.hpp"

namespace fibra::gpu {

/// `Columns::sumCount` at rank 1.
inline constexpr std::size_t kLeastSums = kQuad * (kQuad + 1);

/// Writes the row, and zeros up to `stride`.
template <class T>
void writePadded(std::span<const double> row, T* to, std::size_t stride) {
  std::fill(std::copy(row.begin(), row.end(), to), to + stride, T{0});
}

/// What `Factors` takes of the device.
std::uint64_t factorBytes(const Shape& shape, std::span<const Columns> columns,
                          std::uint64_t valueBytes);

/// A workspace's factors on the device, with its stream and room for a Gram matrix and inner
/// products. T is `float` or `double`.
template <class T>
class Factors {
 public:
  /// With `columns` for each mode.
  Factors(const Shape& shape, std::span<const Columns> columns, const Device& device, Trace* trace);

  FactorView<T> operator[](std::size_t mode) const { return views_[mode]; }
  Stream& stream() { return stream_; }
  /// Laid out as `Columns::sumCount` says. Between calls they are free for other small things.
  double* sums() const { return sums_.data<double>(); }
  double* hostSums() const { return hostSums_.data<double>(); }

  /// For all modes, and up to the rank that there is room for.
  void setRank(std::size_t rank);
  void set(std::size_t mode, const Matrix& factor);
  Matrix get(std::size_t mode) { return fetch(views_[mode], false); }
  Matrix gram(std::size_t mode);
  void scaleColumns(std::size_t mode, std::span<const double> scales);

  /// Waits for a matrix, whose rows are laid out as a factor's or by `resultColumn`.
  Matrix fetch(FactorView<T> from, bool isResult);
  /// Waits for the sums of a Gram or an update.
  FactorUpdate fetchSums(std::size_t mode);

 private:
  std::size_t mostRank_;
  std::vector<Memory> memory_;
  std::vector<FactorView<T>> views_;
  Memory sums_;
  Memory hostSums_;
  Stream stream_;
};

}  // namespace fibra::gpu
