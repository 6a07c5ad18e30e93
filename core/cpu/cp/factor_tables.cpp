#include "fibra/cpu/cp/factor_tables.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/cp/row_sums.hpp"

namespace fibra::cpu {
namespace {

/// Fewer multiplications take no more than a few tenths of a second.
constexpr std::uint64_t kLongUpdateWork = 1 << 30;
/// With fewer entries for each row, a copy of the factor would add over a few percent to an update.
constexpr std::uint64_t kLeastRowEntries = 16;

template <class Action>
void forEachRow(std::size_t rows, Action action) {
  parallelBlocks(rows, 1 << 12, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) action(i);
  });
}

}  // namespace

Buffer<double> padded(const Matrix& matrix, std::size_t rows, std::size_t stride) {
  Buffer<double> values(rows * stride, 0);
  for (std::size_t r = 0; r < matrix.rows(); ++r)
    std::ranges::copy(matrix.row(r), &values[r * stride]);
  return values;
}

template <class T>
UpdateSums<T>::UpdateSums(std::size_t maxTasks, std::size_t rank, const Matrix* transform)
    : stride_(kernels_.strideFor(rank)), rank_(rank), tasks_(maxTasks) {
  if (transform != nullptr) transform_ = padded(*transform, stride_, stride_);
}

template <class T>
UpdateBuffers UpdateSums<T>::buffersOf(std::size_t task, Buffer<double>& scratch) {
  Buffer<double>& sums = tasks_[task];
  if (sums.empty()) sums.assign((stride_ + 1) * stride_, 0);
  scratch.resize(2 * kBlockRows * stride_);
  return {stride_, transform_.empty() ? nullptr : transform_.data(), scratch.data(), sums.data(),
          &sums[stride_ * stride_]};
}

template <class T>
void UpdateSums<T>::add(std::size_t task, const T* block, std::size_t rows, T* out) {
  Buffer<double> scratch;
  kernels_.updateRows(block, rows, buffersOf(task, scratch), out);
}

template <class T>
void UpdateSums<T>::addDescent(std::size_t task, const NonNegativeStep& step, const T* block,
                               std::size_t rows, T* u) {
  Buffer<double> scratch;
  const UpdateBuffers buffers = buffersOf(task, scratch);
  kernels_.descendRows(block, rows, {&step, stride_, buffers.scratch, buffers.innerProducts}, u);
  kernels_.updateRows(u, rows, buffers, nullptr);
}

template <class T>
FactorUpdate UpdateSums<T>::total() const {
  FactorUpdate update{Matrix(rank_, rank_), std::vector<double>(rank_)};
  for (const Buffer<double>& sums : tasks_) {
    if (sums.empty()) continue;
    for (std::size_t r = 0; r < rank_; ++r) {
      for (std::size_t s = r; s < rank_; ++s) update.gram(r, s) += sums[r * stride_ + s];
      update.innerProducts[r] += sums[stride_ * stride_ + r];
    }
  }
  for (std::size_t r = 0; r < rank_; ++r) {
    for (std::size_t s = 0; s < r; ++s) update.gram(r, s) = update.gram(s, r);
  }
  return update;
}

template <class T>
FactorTables<T>::FactorTables(const LayoutSetup<T>& setup, const Shape& ranks,
                              std::uint64_t plannedBytes)
    : kernels_(setup.kernels),
      shape_(setup.tensor->shape()),
      ranks_(ranks),
      maxTasks_(setup.maxTasks),
      entries_(setup.tensor->entryCount()),
      trace_(setup.trace) {
  const TraceScope scope(
      trace_, {.name = "Workspace", .kind = EventKind::Allocation, .bytes = plannedBytes});
  for (std::size_t n = 0; n < shape_.size(); ++n) tables_.emplace_back(rows(n) * stride(n));
}

template <class T>
TraceEvent FactorTables<T>::passOver(std::size_t mode, const char* name, EventKind kind) const {
  return {.name = name, .kind = kind, .bytes = 2 * tables_[mode].size() * sizeof(T)};
}

template <class T>
void FactorTables<T>::set(std::size_t mode, const Matrix& factor) {
  ranks_[mode] = static_cast<Index>(factor.columns());
  const std::size_t step = stride(mode);
  tables_[mode].resize(rows(mode) * step);
  const TraceScope scope(trace_, passOver(mode, "Copy factor", EventKind::Copy));
  forEachRow(rows(mode), [&](std::size_t i) {
    T* row = &tables_[mode][i * step];
    for (std::size_t r = 0; r < factor.columns(); ++r) row[r] = static_cast<T>(factor(i, r));
    std::fill(row + factor.columns(), row + step, T{0});
  });
}

template <class T>
void FactorTables<T>::give(std::size_t mode, Matrix&& factor) {
  if constexpr (std::is_same_v<T, double>) {
    if (kernels_.strideFor(factor.columns()) == factor.columns()) {
      ranks_[mode] = static_cast<Index>(factor.columns());
      tables_[mode] = std::move(factor).release();
      return;
    }
  }
  set(mode, factor);
}

template <class T>
Matrix FactorTables<T>::take(std::size_t mode) {
  if constexpr (std::is_same_v<T, double>) {
    if (stride(mode) == rank(mode))
      return Matrix::holding(rows(mode), rank(mode), std::exchange(tables_[mode], Table<T>()));
  }
  Matrix factor = copy(mode);
  tables_[mode] = Table<T>();
  return factor;
}

template <class T>
Matrix FactorTables<T>::copy(std::size_t mode, const T* other) const {
  const TraceScope scope(trace_, passOver(mode, "Copy factor", EventKind::Copy));
  const T* from = other != nullptr ? other : tables_[mode].data();
  Matrix matrix = Matrix::uninitialized(rows(mode), rank(mode));
  forEachRow(rows(mode), [&, step = stride(mode)](std::size_t i) {
    std::copy_n(from + i * step, matrix.columns(), matrix.row(i).begin());
  });
  return matrix;
}

template <class T>
Matrix FactorTables<T>::gram(std::size_t mode, const Matrix* transform) {
  const bool transforms = transform != nullptr;
  const TraceScope scope(trace_,
                         {.name = transforms ? "Transform factor" : "Gram",
                          .bytes = (transforms ? 2 : 1) * tables_[mode].size() * sizeof(T),
                          .flops = (transforms ? 3 : 1) * rows(mode) * rank(mode) * rank(mode)});
  UpdateSums<T> sums(maxTasks_, rank(mode), transform);
  forRowBlocks(rows(mode), maxTasks_, [&](std::size_t task, std::size_t first, std::size_t count) {
    T* block = data(mode) + first * stride(mode);
    sums.add(task, block, count, transforms ? block : nullptr);
  });
  return sums.total().gram;
}

template <class T>
void FactorTables<T>::scaleColumns(std::size_t mode, std::span<const double> scales,
                                   const T* other) {
  const TraceScope scope(trace_, passOver(mode, "Scale columns", EventKind::Kernel));
  T* to = data(mode);
  const T* from = other != nullptr ? other : to;
  forEachRow(rows(mode), [&, step = stride(mode)](std::size_t i) {
    for (std::size_t r = 0; r < scales.size(); ++r) {
      // Poisson factors sink far below any rounding, where subnormal results would be slow.
      const double value = from[i * step + r];
      to[i * step + r] = static_cast<T>((std::abs(value) < 1e-280 ? 0 : value) * scales[r]);
    }
  });
}

template <class T>
void FactorTables<T>::overwrite(std::size_t mode, std::uint64_t work,
                                const std::function<void()>& update) {
  if (!stop_.stop_possible() || entries_ * work < kLongUpdateWork ||
      rows(mode) * kLeastRowEntries > entries_)
    return update();
  Table<T> before = tables_[mode];
  try {
    const StopScope stoppable(stop_);
    update();
  } catch (const Stopped&) {
    tables_[mode] = std::move(before);
    throw;
  }
}

template class UpdateSums<float>;
template class UpdateSums<double>;
template class FactorTables<float>;
template class FactorTables<double>;

}  // namespace fibra::cpu
