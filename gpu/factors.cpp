#include "fibra/gpu/factors.hpp"

#include "fibra/base/format.hpp"
#include "fibra/gpu/products/transfers.hpp"

namespace fibra::gpu {
namespace {

/// A sum of squares in FP32 that is outside these may have lost terms to underflow or overflow.
constexpr double kLeastNarrowSquare = 1e-20;
constexpr double kMostNarrowSquare = 1e30;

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

/// A second set, in memory that it takes from the owner's spare bytes.
template <class T>
class Factors<T>::Copy final : public FactorSet, public Lookahead {
 public:
  Copy(Factors& owner, Memory memory, std::function<void(std::size_t)> changed)
      : owner_(owner), memory_(std::move(memory)), changed_(std::move(changed)) {
    T* place = memory_.data<T>();
    for (const FactorView<T>& view : owner.views_) {
      views_.push_back({place, view.rows, view.columns});
      owner.stream_.copy(place, view.values, view.elements() * sizeof(T), "Copy factor");
      place += view.elements();
    }
    owner.stream_.synchronize();
    owner.spareBytes_ -= allocatedBytes(memory_.bytes());
  }
  ~Copy() override { owner_.spareBytes_ += allocatedBytes(memory_.bytes()); }
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;

  std::vector<ColumnMeasure> measure(std::size_t mode) override {
    return owner_.measure(views_[mode]);
  }
  Matrix sketch(std::size_t mode) override { return owner_.sketch(views_[mode]); }
  Matrix take(std::size_t mode, const ColumnMap* map) override {
    return owner_.take(views_[mode], map);
  }
  Matrix factor(std::size_t mode) override { return take(mode, nullptr); }

  void advance(std::size_t mode, const Extrapolation& how,
               std::span<const double> scales) override {
    owner_.uploadScales(scales, views_[mode].columns);
    MethodKernels<T>::extrapolate(owner_.stream_, owner_[mode], views_[mode].values, owner_.sums(),
                                  how);
    owner_.stream_.synchronize();
    changed_(mode);
  }

  void retreat(std::size_t mode) override {
    owner_.stream_.copy(owner_[mode].values, views_[mode].values,
                        views_[mode].elements() * sizeof(T), "Copy factor");
    owner_.stream_.synchronize();
    changed_(mode);
  }

 private:
  Factors& owner_;
  Memory memory_;
  std::function<void(std::size_t)> changed_;
  std::vector<FactorView<T>> views_;
};

template <class T>
Factors<T>::Factors(FactorsSetup setup, const Device& device, Trace* trace, Mirrors* mirrors)
    : mostRank_(widestOf(setup.columns).rank),
      spareBytes_(setup.spareBytes),
      onSet_(std::move(setup.onSet)),
      trace_(trace),
      sums_(Place::Device, widestOf(setup.columns).sumCount() * sizeof(double), "Gram matrix",
            trace),
      hostSums_(Place::Pinned, sums_.bytes(), "Gram matrix", trace),
      link_(device, trace, mirrors),
      stream_(device, trace, 1) {
  for (std::size_t n = 0; n < setup.shape.size(); ++n) {
    const Memory& memory = memory_.emplace_back(
        Place::Device, sizeof(T) * setup.columns[n].stride() * setup.shape[n], "factor", trace);
    views_.push_back({memory.data<T>(), setup.shape[n], setup.columns[n]});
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
void Factors<T>::set(std::size_t mode, DenseView factor) {
  onSet_(mode);
  const auto [values, rows, columns] = views_[mode];
  stream_.synchronize();
  sendBlock(link_, values, factor, {{0, rows}, {0, columns.rank}, columns.stride()}, "factor");
  link_.up().synchronize();
}

template <class T>
void Factors<T>::draw(std::size_t mode, const RandomColumns& columns) {
  onSet_(mode);
  const FactorView<T> factor = views_[mode];
  if (columns.count == factor.columns.rank && columns.count < factor.columns.stride())
    stream_.zero(factor.values, factor.elements() * sizeof(T), "Clear factor");
  MethodKernels<T>::draw(stream_, factor, columns);
  stream_.synchronize();
}

/// The sums are in FP64, and a factor's Gram is finite, so the columns need no scale.
template <class T>
std::vector<ColumnMeasure> Factors<T>::measure(FactorView<T> factor) {
  const std::size_t stride = factor.columns.stride();
  stream_.zero(sums(), 3 * stride * sizeof(double), "Clear sums");
  MethodKernels<T>::addColumnSums(stream_, factor, true, sums());
  stream_.download(hostSums(), sums(), 3 * stride * sizeof(double), "Download sums");
  stream_.synchronize();
  std::vector<ColumnMeasure> columns(factor.columns.rank);
  for (std::size_t r = 0; r < columns.size(); ++r) {
    const double* column = hostSums() + r;
    columns[r] = ColumnMeasure::ofSums(1, column[0], column[stride], column[2 * stride]);
  }
  return columns;
}

template <class T>
Matrix Factors<T>::sketch(FactorView<T> factor) {
  const std::uint64_t bytes = sizeof(T) * kSketchRows * factor.columns.stride();
  const std::optional<Memory> memory =
      factor.rows > kSketchRows && allocatedBytes(bytes) <= spareBytes_
          ? spareMemory(Place::Device, bytes, "sketch", trace_)
          : std::nullopt;
  if (!memory) return sketchRows(take(factor, nullptr));
  stream_.zero(memory->data(), bytes, "Clear sketch");
  MethodKernels<T>::addSketch(stream_, factor, memory->data<T>());
  return take({memory->data<T>(), kSketchRows, factor.columns}, nullptr);
}

template <class T>
std::unique_ptr<FactorSet> Factors<T>::copy() {
  return secondSet("best factors", {});
}

template <class T>
std::unique_ptr<Lookahead> Factors<T>::lookahead(std::function<void(std::size_t)> changed) {
  return secondSet("last factors", std::move(changed));
}

template <class T>
auto Factors<T>::secondSet(const char* what, std::function<void(std::size_t)> changed)
    -> std::unique_ptr<Copy> {
  std::uint64_t bytes = 0;
  for (const FactorView<T>& view : views_) bytes += view.elements() * sizeof(T);
  std::optional<Memory> memory = allocatedBytes(bytes) <= spareBytes_
                                     ? spareMemory(Place::Device, bytes, what, trace_)
                                     : std::nullopt;
  return memory ? std::make_unique<Copy>(*this, std::move(*memory), std::move(changed)) : nullptr;
}

template <class T>
template <class Unpack>
void Factors<T>::fetchRows(FactorView<T> from, const char* what, Unpack unpack) {
  const std::size_t stride = from.columns.stride();
  stream_.synchronize();
  link_.fetchRows(from.values, from.rows, stride, what,
                  [=](std::uint64_t begin, std::uint64_t end, const T* staged) {
                    for (std::uint64_t i = begin; i < end; ++i)
                      unpack(i, staged + (i - begin) * stride);
                  });
  link_.finish();
  link_.down().synchronize();
}

/// The map is applied as the rows leave the pinned ring, which takes no pass of its own.
template <class T>
Matrix Factors<T>::take(FactorView<T> factor, const ColumnMap* map) {
  Matrix matrix = Matrix::uninitialized(factor.rows, factor.columns.rank);
  fetchRows(factor, "factor", [&](std::uint64_t i, const T* row) {
    for (std::size_t r = 0; r < matrix.columns(); ++r)
      matrix(i, r) = map != nullptr ? map->at(i, r, row) : row[r];
  });
  return matrix;
}

template <class T>
void Factors<T>::fetchResult(FactorView<T> from, std::span<double> to) {
  const Columns columns = from.columns;
  fetchRows(from, "MTTKRP", [=](std::uint64_t i, const T* row) {
    for (unsigned r = 0; r < columns.rank; ++r)
      to[i * columns.rank + r] = row[resultColumn<T>(r, columns.stride())];
  });
}

template <class T>
FactorUpdate Factors<T>::fetchSums(std::size_t mode) {
  const auto [values, rows, columns] = views_[mode];
  FactorUpdate update = downloadSums(columns);
  bool inRange = true;
  for (std::size_t r = 0; r < columns.rank && isNarrow<T>(stream_.device(), rows); ++r)
    inRange =
        inRange && update.gram(r, r) > kLeastNarrowSquare && update.gram(r, r) < kMostNarrowSquare;
  if (inRange) return update;
  stream_.zero(sums(), columns.sumCount() * sizeof(double), "Clear Gram");
  launchGram(stream_, columns, rows, values, sums(), true);
  update.gram = downloadSums(columns).gram;
  return update;
}

template <class T>
FactorUpdate Factors<T>::downloadSums(Columns columns) {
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
void Factors<T>::uploadScales(std::span<const double> scales, Columns columns) {
  writePadded(scales, hostSums(), columns.stride());
  stream_.upload(sums(), hostSums(), columns.stride() * sizeof(double), "Upload scales");
}

template <class T>
void Factors<T>::scaleColumns(std::size_t mode, std::span<const double> scales) {
  const auto [values, rows, columns] = views_[mode];
  uploadScales(scales, columns);
  launchScaleColumns(stream_, columns, rows, values, sums());
  stream_.synchronize();
}

template class Factors<float>;
template class Factors<double>;

}  // namespace fibra::gpu
