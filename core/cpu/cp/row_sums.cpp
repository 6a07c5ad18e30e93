#include "fibra/cpu/cp/row_sums.hpp"

#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/caches.hpp"

namespace fibra::cpu {
namespace {

/// Work is counted in gathered rows. A task of this much takes about 50 µs.
constexpr std::uint64_t kLeastTaskWork = 1 << 13;
/// What an output row costs beside its entries, the fused update included.
constexpr std::uint64_t kRowWork = 12;
/// Narrower panels would read the entries too often.
constexpr std::size_t kPanelRowBytes = 256;
/// The share of the last cache that tables can count on. A panel still pays at twice this.
constexpr std::uint64_t kSharedCacheBytes = std::uint64_t{8} << 20;
constexpr std::uint64_t kLeastGathersOfARow = 32;

}  // namespace

bool Gathering::suitsPanels() const {
  return 2 * rowBytes >= 3 * kPanelRowBytes && tableRows * rowBytes > kSharedCacheBytes &&
         tableRows * kPanelRowBytes <= 2 * kSharedCacheBytes &&
         gathers >= kLeastGathersOfARow * (rows + tableRows);
}

std::uint64_t Gathering::panelBytes() const {
  return suitsPanels() ? rows * rowBytes + tableRows * kPanelRowBytes : 0;
}

void forRowBlocks(std::size_t rows, std::size_t maxTasks,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& block) {
  const std::size_t taskRows =
      std::max<std::size_t>(kLeastTaskWork / kRowWork, rows / maxTasks + 1);
  parallelBlocks(rows, taskRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      block(begin / taskRows, first, std::min(kBlockRows, end - first));
    }
  });
}

std::vector<std::size_t> modeRange(std::size_t first, std::size_t end, std::size_t skipped) {
  std::vector<std::size_t> modes;
  for (std::size_t mode = first; mode < end; ++mode) {
    if (mode != skipped) modes.push_back(mode);
  }
  return modes;
}

template <class T>
void RowSums<T>::divide(std::size_t maxTasks) {
  const std::size_t rows = offsets_.size() - 1;
  const auto work = [&](std::size_t first, std::size_t end) {
    return (offsets_[end] - offsets_[first]) * width_ + (end - first) * kRowWork;
  };
  // Any two tasks in a row hold more than the target, which bounds their number.
  const std::uint64_t target = std::max(kLeastTaskWork, 2 * work(0, rows) / (maxTasks - 1) + 1);
  for (std::size_t first = 0, end = 0; first < rows; first = end) {
    for (end = first + 1; end < rows && work(first, end + 1) <= target;) ++end;
    tasks_.push_back(
        {first, end, static_cast<std::size_t>((work(first, end) + target - 1) / target)});
  }
}

template <class T>
bool RowSums<T>::arrangeInFibres() {
  if (width_ < 2) return false;
  std::optional<Fibres> fibres =
      narrowValues_.empty()
          ? gatherFibres(offsets_, tasks_, width_, indices_.data(), values_.data())
          : gatherFibres(offsets_, tasks_, width_, indices_.data(), narrowValues_.data());
  if (!fibres) return false;
  offsets_ = std::move(fibres->offsets);
  fibreStarts_ = std::move(fibres->starts);
  fibreIndices_ = std::move(fibres->shared);
  indices_ = std::move(fibres->last);
  return true;
}

template <class T>
void RowSums<T>::arrange(const LayoutSetup<T>& setup, std::span<const std::uint64_t> tableRows,
                         bool inTensorOrder) {
  if (arrangeInFibres()) return;
  tiling_ = Tiling::of(rows(), entries_, tableRows,
                       std::min(stride_, kPanelVectors * kernels_.lanes) * sizeof(T));
  if constexpr (std::is_same_v<T, double>) {
    // Tiles may not take more memory than rows: only narrow values leave room for one more copy.
    if (inTensorOrder && canDeferScale(setup.valueScale) && !(tiling_ && setup.narrowValues)) {
      tiling_.reset();
      values_ = Buffer<T>();
      narrowValues_ = Buffer<float>();
      sharedValues_ = setup.tensor->values().data();
      deferredScale_ = setup.valueScale;
    }
  }
  if (!tiling_) return;
  bands_ = setup.narrowValues
               ? cutIntoTiles(*tiling_, offsets_, width_, indices_.data(), narrowValues_.data())
               : cutIntoTiles(*tiling_, offsets_, width_, indices_.data(), values_.data());
}

template <class T>
Products<T> RowSums<T>::products(Tables tables) const {
  Products<T> result{.width = width_,
                     .indices = indices_.data(),
                     .values = sharedValues_ != nullptr ? sharedValues_ : values_.data(),
                     .narrowValues = narrowValues_.empty() ? nullptr : narrowValues_.data(),
                     .stride = stride_,
                     .fibreStarts = fibreStarts_.empty() ? nullptr : fibreStarts_.data(),
                     .fibreIndices = fibreIndices_.data()};
  for (std::size_t k = 0; k < width_; ++k) {
    result.tables[k] = tables[k]->data();
    if (tables[k]->size() * sizeof(T) > caches().second) result.prefetch |= 1U << k;
  }
  return result;
}

template <class T>
Buffer<double> RowSums<T>::sumPieces(const Task& task, std::size_t size,
                                     const std::function<void(EntryRange, double*)>& add) const {
  const std::uint64_t first = offsets_[task.firstRow];
  const std::uint64_t count = offsets_[task.endRow] - first;
  Buffer<double> parts(task.pieces * size, 0);
  parallelFor(task.pieces, [&](std::size_t piece) {
    add({first + count * piece / task.pieces, first + count * (piece + 1) / task.pieces},
        &parts[piece * size]);
  });
  for (std::size_t piece = 1; piece < task.pieces; ++piece) {
    for (std::size_t k = 0; k < size; ++k) parts[k] += parts[piece * size + k];
  }
  parts.resize(size);
  return parts;
}

template <class T>
void RowSums<T>::sumHeavyRow(const Products<T>& products, const Task& task, T* out) const {
  const Buffer<double> sums =
      sumPieces(task, products.stride, [&](EntryRange entries, double* part) {
        Buffer<T> row(products.stride);
        kernels_.sumRows(products, std::array{entries.begin, entries.end}.data(), 1, row.data());
        std::ranges::copy(row, part);
      });
  for (std::size_t column = 0; column < products.stride; ++column)
    out[column] = static_cast<T>(sums[column]);
}

template <class T>
void RowSums<T>::sumBlock(const Products<T>& products, const Task& task, std::size_t first,
                          std::size_t rows, T* out) const {
  if (task.pieces > 1) {
    sumHeavyRow(products, task, out);
  } else {
    kernels_.sumRows(products, &offsets_[first], rows, out);
  }
  if (deferredScale_ == 1) return;
  for (T& sum : std::span(out, rows * products.stride)) sum *= deferredScale_;
}

template <class T>
bool RowSums<T>::suitsPanels(Tables tables) const {
  std::uint64_t tableRows = 0;
  std::uint64_t gathers = 0;
  for (std::size_t k = 0; k < width_; ++k) {
    tableRows += tables[k]->size() / stride_;
    gathers += gathersFrom(k);
  }
  return Gathering{rows(), tableRows, gathers, stride_ * sizeof(T)}.suitsPanels();
}

/// Columns do not depend on each other, so the bits are those of a single pass.
template <class T>
void RowSums<T>::computeByPanels(Tables tables, T* out) const {
  constexpr std::size_t kColumns = kPanelRowBytes / sizeof(T);
  Products<T> entries = products(tables);
  std::vector<Table<T>> panels(width_);
  for (std::size_t column = 0; column < stride_; column += kColumns) {
    const std::size_t columns = std::min(kColumns, stride_ - column);
    entries.stride = columns;
    for (std::size_t k = 0; k < width_; ++k) {
      const std::size_t tableRows = tables[k]->size() / stride_;
      panels[k].resize(tableRows * columns);
      entries.tables[k] = panels[k].data();
      parallelBlocks(tableRows, kLeastTaskWork, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row)
          std::copy_n(&(*tables[k])[row * stride_ + column], columns, &panels[k][row * columns]);
      });
    }
    sumBlocks(entries, [&](std::size_t, std::size_t first, std::size_t rows, const T* block) {
      for (std::size_t row = 0; row < rows; ++row)
        std::copy_n(block + row * columns, columns, out + (first + row) * stride_ + column);
    });
  }
}

template <class T>
void RowSums<T>::computeByTiles(Tables tables, T* out) const {
  const Products<T> byRows = products(tables);
  Products<T> byTiles = byRows;
  if (tiling_.value().needsNoPrefetch) byTiles.prefetch = 0;
  parallelFor(bands_.size(), [&](std::size_t index) {
    const auto& [task, runs] = bands_[index];
    T* sums = out + task.firstRow * stride_;
    if (task.pieces > 1) return sumHeavyRow(byRows, task, sums);
    std::fill(sums, out + task.endRow * stride_, T{0});
    kernels_.addRuns(byTiles, offsets_[task.firstRow], runs, out);
  });
}

template <class T>
void RowSums<T>::sumBlocks(const Products<T>& products, const RowSink<T>& sink) const {
  parallelFor(tasks_.size(), [&](std::size_t index) {
    const Task& task = tasks_[index];
    Buffer<T> block(kBlockRows * products.stride);
    for (std::size_t first = task.firstRow; first < task.endRow; first += kBlockRows) {
      const std::size_t rows = std::min(kBlockRows, task.endRow - first);
      sumBlock(products, task, first, rows, block.data());
      sink(index, first, rows, block.data());
    }
  });
}

template <class T>
void RowSums<T>::compute(Tables tables, T* out) const {
  if (tiling_) return computeByTiles(tables, out);
  if (suitsPanels(tables)) return computeByPanels(tables, out);
  const Products<T> entries = products(tables);
  parallelFor(tasks_.size(), [&](std::size_t index) {
    const Task& task = tasks_[index];
    sumBlock(entries, task, task.firstRow, task.endRow - task.firstRow,
             out + task.firstRow * stride_);
  });
}

template <class T>
void RowSums<T>::compute(Tables tables, const RowSink<T>& sink, T* room) const {
  // The sink keeps a Gram for each task, which a task of few rows does not repay.
  if (!tiling_ && !suitsPanels(tables) && rows() >= 2 * stride_ * tasks_.size())
    return sumBlocks(products(tables), sink);
  Buffer<T> own(room == nullptr ? rows() * stride_ : 0);
  T* sums = room == nullptr ? own.data() : room;
  compute(tables, sums);
  forRowBlocks(rows(), tasks_.size(), [&](std::size_t task, std::size_t first, std::size_t count) {
    sink(task, first, count, sums + first * stride_);
  });
}

template <class T>
TraceEvent RowSums<T>::event(const char* name, std::optional<std::size_t> mode,
                             std::uint64_t moreFlops, Tables tables) const {
  const std::uint64_t rows = offsets_.size() - 1;
  std::uint64_t gathered = 0;
  std::uint64_t reread = 0;
  std::uint64_t held = 0;
  for (std::size_t k = 0; k < tables.size(); ++k) {
    const std::uint64_t numbers = gathersFrom(k) * stride_;
    gathered += numbers;
    reread += numbers - std::min<std::uint64_t>(numbers, tables[k]->size());
    held += tiling_ && tiling_->table == k ? tiling_->stripRows * stride_ : tables[k]->size();
  }
  const std::uint64_t stored =
      rowSumsBytes(rows, entries_, 0, narrowValues_.empty() ? sizeof(T) : sizeof(float)) +
      (gathered / stride_ + fibreStarts_.size()) * sizeof(Index);
  return {.name = name,
          .bytes = stored + (gathered + rows * stride_) * sizeof(T),
          .flops = gathered + (entries_ + fibreStarts_.size()) * stride_ + moreFlops,
          .rereadBytes = reread * sizeof(T),
          .tableBytes = held * sizeof(T),
          .mode = mode ? *mode + 1 : 0};
}

template class RowSums<float>;
template class RowSums<double>;

}  // namespace fibra::cpu
