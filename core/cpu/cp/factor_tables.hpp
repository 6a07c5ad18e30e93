#pragma once

#include "fibra/base/trace.hpp"
#include "fibra/cpu/cp/layout.hpp"

namespace fibra::cpu {

/// `matrix` with each row padded to `stride`, and with rows of zeros up to `rows`.
Buffer<double> padded(const Matrix& matrix, std::size_t rows, std::size_t stride);

/// The dense half of a factor update. Each task sums into its own Gram, and the tasks are added in
/// order, so the result does not depend on the threads.
template <class T>
class UpdateSums {
 public:
  /// Without a transform, only the Gram of the rows as they are.
  UpdateSums(std::size_t maxTasks, std::size_t rank, const Matrix* transform = nullptr);

  void add(std::size_t task, const T* block, std::size_t rows, T* out);
  /// Takes the step on the rows `u`, whose MTTKRP is `block`.
  void addDescent(std::size_t task, const NonNegativeStep& step, const T* block, std::size_t rows,
                  T* u);
  FactorUpdate total() const;

 private:
  UpdateBuffers buffersOf(std::size_t task, Buffer<double>& scratch);

  Kernels<T> kernels_ = kernels<T>();
  std::size_t stride_;
  std::size_t rank_;
  Buffer<double> transform_;
  std::vector<Buffer<double>> tasks_;  ///< A Gram, then the inner products.
};

/// A workspace's factors. A mode's rank is that of the factor last set, up to its first.
template <class T>
class FactorTables {
 public:
  FactorTables(const LayoutSetup<T>& setup, const Shape& ranks, std::uint64_t plannedBytes);

  const std::vector<Table<T>>& tables() const { return tables_; }
  T* data(std::size_t mode) { return tables_[mode].data(); }
  std::size_t rows(std::size_t mode) const { return shape_[mode]; }
  std::size_t rank(std::size_t mode) const { return ranks_[mode]; }
  std::size_t stride(std::size_t mode) const { return kernels_.strideFor(ranks_[mode]); }

  void set(std::size_t mode, const Matrix& factor);
  /// In FP64, rows that need no padding are moved and not copied. `take` leaves the table empty.
  void give(std::size_t mode, Matrix&& factor);
  Matrix take(std::size_t mode);
  /// Of the mode's factor, or of `other` rows like it.
  Matrix copy(std::size_t mode, const T* other = nullptr) const;
  /// UᵀU, after U = U · `transform` if there is one.
  Matrix gram(std::size_t mode, const Matrix* transform = nullptr);
  /// Column r becomes that of the factor, or of `other`, times `scales[r]`.
  void scaleColumns(std::size_t mode, std::span<const double> scales, const T* other = nullptr);
  /// For factors of one rank.
  std::unique_ptr<Lookahead> lookahead(std::function<void(std::size_t)> changed) {
    return std::make_unique<HostLookahead<T>>(
        tables_.size(), stride(0), [this](std::size_t mode) { return std::span<T>(tables_[mode]); },
        std::move(changed));
  }

  void heed(const std::stop_token& stop) { stop_ = stop; }
  /// Runs `update`, which overwrites the mode's factor with `work` multiplications for each entry.
  /// If that is long and the factor cheap to copy, a stop puts the copy back and throws `Stopped`.
  void overwrite(std::size_t mode, std::uint64_t work, const std::function<void()>& update);

 private:
  TraceEvent passOver(std::size_t mode, const char* name, EventKind kind) const;

  Kernels<T> kernels_;
  Shape shape_;
  Shape ranks_;
  std::size_t maxTasks_;
  std::uint64_t entries_;
  Trace* trace_;
  std::stop_token stop_;
  std::vector<Table<T>> tables_;
};

}  // namespace fibra::cpu
