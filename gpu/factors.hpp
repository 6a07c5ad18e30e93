#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "fibra/compute/backend.hpp"
#include "fibra/compute/factor_set.hpp"
#include "fibra/gpu/link.hpp"
#include "fibra/gpu/methods/launchers.hpp"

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

struct FactorsSetup {
  Shape shape;
  std::vector<Columns> columns;  ///< Of each mode.
  /// What the loaded workspace leaves of its budget, for a second set of factors and for sketches.
  std::uint64_t spareBytes;
  std::function<void(std::size_t mode)> onSet;  ///< Called when a factor is set or drawn.
};

/// A workspace's factors on the device, with its stream, its link, and room for a Gram matrix and
/// inner products. T is `float` or `double`.
template <class T>
class Factors final : public DeviceFactors {
 public:
  Factors(FactorsSetup setup, const Device& device, Trace* trace, Mirrors* mirrors = nullptr);

  FactorView<T> operator[](std::size_t mode) const { return views_[mode]; }
  Stream& stream() { return stream_; }
  Link& link() { return link_; }
  /// Laid out as `Columns::sumCount` says. Between calls they are free for other small things.
  double* sums() const { return sums_.data<double>(); }
  double* hostSums() const { return hostSums_.data<double>(); }

  /// For all modes, and up to the rank that there is room for.
  void setRank(std::size_t rank);
  void set(std::size_t mode, DenseView factor);
  void draw(std::size_t mode, const RandomColumns& columns) override;
  void scaleColumns(std::size_t mode, std::span<const double> scales);

  Matrix gram(std::size_t mode) override;
  std::vector<ColumnMeasure> measure(std::size_t mode) override { return measure(views_[mode]); }
  Matrix sketch(std::size_t mode) override { return sketch(views_[mode]); }
  /// The factor stays on the device as it is.
  Matrix take(std::size_t mode, const ColumnMap* map) override { return take(views_[mode], map); }
  Matrix factor(std::size_t mode) override { return take(mode, nullptr); }
  std::unique_ptr<FactorSet> copy() override;
  /// `changed` is told of the mode that it wrote. Null if there is no room.
  std::unique_ptr<Lookahead> lookahead(std::function<void(std::size_t)> changed);

  /// Waits for an MTTKRP, whose rows are laid out by `resultColumn`.
  void fetchResult(FactorView<T> from, std::span<double> to);
  /// Waits for the sums of a Gram or an update.
  FactorUpdate fetchSums(std::size_t mode);

 private:
  class Copy;

  std::unique_ptr<Copy> secondSet(const char* what, std::function<void(std::size_t)> changed);
  /// Into `sums()`, padded.
  void uploadScales(std::span<const double> scales, Columns columns);
  std::vector<ColumnMeasure> measure(FactorView<T> factor);
  Matrix sketch(FactorView<T> factor);
  Matrix take(FactorView<T> factor, const ColumnMap* map);
  FactorUpdate downloadSums(Columns columns);
  /// Calls `unpack(i, row)` for each padded row, several at once.
  template <class Unpack>
  void fetchRows(FactorView<T> from, const char* what, Unpack unpack);

  std::size_t mostRank_;
  std::uint64_t spareBytes_;
  std::function<void(std::size_t)> onSet_;
  Trace* trace_;
  std::vector<Memory> memory_;
  std::vector<FactorView<T>> views_;
  Memory sums_;
  Memory hostSums_;
  Link link_;
  Stream stream_;
};

}  // namespace fibra::gpu
