#pragma once

#include <span>
#include <vector>

#include "fibra/base/trace.hpp"
#include "fibra/cpu/cp/fibres.hpp"
#include "fibra/cpu/cp/layout.hpp"
#include "fibra/cpu/cp/tiles.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra::cpu {

/// The memory of a `RowSums` whose values take `valueBytes` each.
inline std::uint64_t rowSumsBytes(std::uint64_t rows, std::uint64_t count, std::size_t width,
                                  std::size_t valueBytes) {
  return rows * sizeof(std::uint64_t) + count * (width * sizeof(Index) + valueBytes);
}

/// A sum that gathers `gathers` rows from tables of `tableRows` in all, into `rows` rows.
struct Gathering {
  std::uint64_t rows;
  std::uint64_t tableRows;
  std::uint64_t gathers;
  std::size_t rowBytes;

  /// Whether the tables outgrow the shared cache where a narrow panel of their columns does not,
  /// and are read often enough to repay copying it out.
  bool suitsPanels() const;
  /// The most memory that panels take: the copy, and the result while it is incomplete.
  std::uint64_t panelBytes() const;
};

/// Entries grouped by output row, each a value and `width` indices into tables. Row r's result is
/// the sum over its entries of the value times the element-wise product of the indexed rows.
/// An MTTKRP, a sparse × dense product and a Khatri-Rao product are all of this form.
template <class T>
class RowSums {
 public:
  using Tables = std::span<const Table<T>* const>;

  RowSums() = default;

  /// Groups `count` entries by `rowOf(e)`, keeping their order within a row. `describe(e, indices)`
  /// writes the entry's indices and returns its value.
  template <class RowOf, class Describe>
  RowSums(const LayoutSetup<T>& setup, std::size_t rows, std::size_t count, std::size_t width,
          RowOf rowOf, Describe describe)
      : kernels_(setup.kernels),
        stride_(setup.stride),
        width_(width),
        entries_(count),
        indices_((count + kPrefetchEntries) * width),
        values_(setup.narrowValues ? 0 : count),
        narrowValues_(setup.narrowValues ? count : 0) {
    std::fill(indices_.end() - static_cast<std::ptrdiff_t>(kPrefetchEntries * width),
              indices_.end(), 0);
    offsets_ = countingSort(count, rows, rowOf,
                            [&, width, indices = indices_.data(), values = values_.data(),
                             narrow = setup.narrowValues ? narrowValues_.data() : nullptr](
                                std::size_t e, std::size_t position) {
                              const double value = describe(e, indices + position * width);
                              if (narrow != nullptr) {
                                narrow[position] = static_cast<float>(value);
                              } else {
                                values[position] = static_cast<T>(value);
                              }
                            });
    divide(setup.maxTasks);
  }

  /// Readies the entries for `compute` on tables of these lengths, which may reorder them.
  /// `inTensorOrder`: they may drop their copy of the values instead, and read the tensor's.
  void arrange(const LayoutSetup<T>& setup, std::span<const std::uint64_t> tableRows,
               bool inTensorOrder);

  /// Writes every row to `out`.
  void compute(Tables tables, T* out) const;
  /// Hands every row to `sink`, as a rule while it is still in the cache. `room` may be used for
  /// all the rows, unless it is null.
  void compute(Tables tables, const RowSink<T>& sink, T* room) const;

  /// With the bytes and flops of one `compute` on these tables.
  TraceEvent event(const char* name, std::optional<std::size_t> mode, std::uint64_t moreFlops,
                   Tables tables) const;

  void setStride(std::size_t stride) { stride_ = stride; }

  /// For other kernels on the same entries, which must be neither narrow nor arranged.
  std::size_t rows() const { return offsets_.size() - 1; }
  const std::uint64_t* offsets() const { return offsets_.data(); }
  std::span<const Task> tasks() const { return tasks_; }
  Products<T> products(Tables tables) const;
  /// The sum of `size` zeroed numbers for each piece of a heavy row, to which `add` adds the
  /// piece's entries. The pieces run in parallel.
  Buffer<double> sumPieces(const Task& task, std::size_t size,
                           const std::function<void(EntryRange, double*)>& add) const;

 private:
  void divide(std::size_t maxTasks);
  /// Returns whether the entries are now kept so.
  bool arrangeInFibres();
  /// The rows that one `compute` gathers from the table.
  std::uint64_t gathersFrom(std::size_t table) const {
    return table + 1 < width_ ? offsets_.back() : entries_;
  }
  bool suitsPanels(Tables tables) const;
  void computeByPanels(Tables tables, T* out) const;
  void computeByTiles(Tables tables, T* out) const;
  void sumBlocks(const Products<T>& products, const RowSink<T>& sink) const;
  void sumHeavyRow(const Products<T>& products, const Task& task, T* out) const;
  void sumBlock(const Products<T>& products, const Task& task, std::size_t first, std::size_t rows,
                T* out) const;

  Kernels<T> kernels_{};
  std::size_t stride_ = 0;
  std::size_t width_ = 0;
  std::uint64_t entries_ = 0;
  Buffer<std::uint64_t> offsets_;  ///< Of each row's entries, or of its fibres.
  Buffer<std::uint32_t> fibreStarts_;
  Buffer<Index> fibreIndices_;
  Buffer<Index> indices_;
  Buffer<T> values_;
  Buffer<float> narrowValues_;
  const T* sharedValues_ = nullptr;
  T deferredScale_ = 1;
  std::vector<Task> tasks_;
  std::optional<Tiling> tiling_;
  std::vector<TiledBand> bands_;
};

/// For each mode, the entries grouped by its index, with the other modes' indices in their order.
template <class T>
std::vector<RowSums<T>> sortedCopies(const LayoutSetup<T>& setup, const Job& job);

/// The factors of `modes`.
template <class T>
std::vector<const Table<T>*> tablesOf(const std::vector<Table<T>>& factors,
                                      std::span<const std::size_t> modes) {
  std::vector<const Table<T>*> tables;
  tables.reserve(modes.size());
  for (const std::size_t mode : modes) tables.push_back(&factors[mode]);
  return tables;
}

/// Calls `block(task, firstRow, rows)` for blocks of `kBlockRows`, in fewer than `maxTasks` tasks.
void forRowBlocks(std::size_t rows, std::size_t maxTasks,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& block);

/// The modes from `first` up to `end`, without `skipped`.
std::vector<std::size_t> modeRange(std::size_t first, std::size_t end,
                                   std::size_t skipped = kMaxOrder);

}  // namespace fibra::cpu
