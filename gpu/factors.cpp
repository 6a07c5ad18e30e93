#include "fibra/gpu/factors.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra::gpu {
namespace {

/// Factors are converted and copied in parts of this size, to need no second copy on the host.
constexpr std::size_t kCopyBytes = 8 << 20;
constexpr std::size_t kTaskRows = 2048;

Columns widestOf(std::span<const Columns> columns) {
  return std::ranges::max(columns, {}, &Columns::rank);
}

}  // namespace

std::uint64_t factorBytes(const Shape& shape, std::span<const Columns> columns,
                          std::uint64_t valueBytes) {
  std::uint64_t bytes = allocatedBytes(widestOf(columns).sumCount() * sizeof(double));
  for (std::size_t n = 0; n < shape.size(); ++n) {
    bytes += allocatedBytes(valueBytes * columns[n].stride() * shape[n]);
  }
  return bytes;
}

template <class T>
Factors<T>::Factors(const Shape& shape, std::span<const Columns> columns, const Device& device,
                    Trace* trace)
    : mostRank_(widestOf(columns).rank),
      sums_(Place::Device, widestOf(columns).sumCount() * sizeof(double), "Gram matrix", trace),
      hostSums_(Place::Pinned, sums_.bytes(), "Gram matrix", trace),
      stream_(device, trace, 1) {
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const Memory& memory = memory_.emplace_back(
        Place::Device, sizeof(T) * columns[n].stride() * shape[n], "factor", trace);
    views_.push_back({memory.data<T>(), shape[n], columns[n]});
  }
}

template <class T>
void Factors<T>::setRank(std::size_t rank) {
  if (rank == 0 || rank > mostRank_) {
    throw Error("The tensor was prepared for ranks from 1 to " + formatCount(mostRank_) + ".");
  }
  for (FactorView<T>& view : views_) view.columns.rank = rank;
}

template <class T>
void Factors<T>::set(std::size_t mode, const Matrix& factor) {
  const std::size_t stride = views_[mode].columns.stride();
  const std::size_t rowsPerCopy = divideUp(kCopyBytes, stride * sizeof(T));
  Buffer<T> part;
  for (std::size_t first = 0; first < factor.rows(); first += rowsPerCopy) {
    const std::size_t rows = std::min(rowsPerCopy, factor.rows() - first);
    part.resize(rows * stride);
    parallelBlocks(rows, kTaskRows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        writePadded(factor.row(first + i), &part[i * stride], stride);
      }
    });
    stream_.upload(views_[mode].values + first * stride, part.data(), part.size() * sizeof(T),
                   "Upload factor");
    stream_.synchronize();
  }
}

template <class T>
Matrix Factors<T>::fetch(FactorView<T> from, bool isResult) {
  const std::size_t stride = from.columns.stride();
  const std::size_t rowsPerCopy = divideUp(kCopyBytes, stride * sizeof(T));
  Matrix matrix = Matrix::uninitialized(from.rows, from.columns.rank);
  Buffer<T> part;
  for (std::size_t first = 0; first < from.rows; first += rowsPerCopy) {
    part.resize(std::min(rowsPerCopy, from.rows - first) * stride);
    stream_.download(part.data(), from.values + first * stride, part.size() * sizeof(T),
                     isResult ? "Download MTTKRP" : "Download factor");
    stream_.synchronize();
    parallelBlocks(part.size() / stride, kTaskRows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        for (unsigned c = 0; c < matrix.columns(); ++c) {
          matrix(first + i, c) = part[i * stride + (isResult ? resultColumn<T>(c, stride) : c)];
        }
      }
    });
  }
  return matrix;
}

template <class T>
FactorUpdate Factors<T>::fetchSums(std::size_t mode) {
  const Columns columns = views_[mode].columns;
  stream_.download(hostSums(), sums(), columns.sumCount() * sizeof(double), "Download Gram");
  stream_.synchronize();
  const std::size_t rank = columns.rank;
  const std::size_t stride = columns.stride();
  const double* upper = hostSums();
  const double* innerProducts = upper + stride * stride;
  FactorUpdate update{Matrix::uninitialized(rank, rank), {innerProducts, innerProducts + rank}};
  for (std::size_t i = 0; i < rank; ++i) {
    for (std::size_t j = i; j < rank; ++j)
      update.gram(i, j) = update.gram(j, i) = upper[i * stride + j];
  }
  return update;
}

template <class T>
Matrix Factors<T>::gram(std::size_t mode) {
  const auto [values, rows, columns] = views_[mode];
  stream_.zero(sums(), columns.sumCount() * sizeof(double), "Clear Gram");
  launchGram(stream_, columns, rows, values, sums());
  return fetchSums(mode).gram;
}

template <class T>
void Factors<T>::scaleColumns(std::size_t mode, std::span<const double> scales) {
  const auto [values, rows, columns] = views_[mode];
  writePadded(scales, hostSums(), columns.stride());
  stream_.upload(sums(), hostSums(), columns.stride() * sizeof(double), "Upload scales");
  launchScaleColumns(stream_, columns, rows, values, sums());
  stream_.synchronize();
}

template class Factors<float>;
template class Factors<double>;

}  // namespace fibra::gpu
