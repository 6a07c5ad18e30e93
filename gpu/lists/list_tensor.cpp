#include "fibra/gpu/lists/list_tensor.hpp"

#include "fibra/gpu/lists/cell_array.hpp"
#include "fibra/gpu/lists/entry_sorter.hpp"
#include "fibra/gpu/lists/launchers.hpp"

namespace fibra::gpu {
namespace {

/// Rows of the factors' stride.
template <class T>
struct Table {
  T* values;
  std::uint64_t rows;
};

template <class T>
class OwnedList {
 public:
  OwnedList(std::uint64_t items, unsigned width, bool hasValues, Trace* trace)
      : indices_(Place::Device, items * sizeof(Index) * (width + 1), "tensor", trace),
        values_(Place::Device, hasValues ? items * sizeof(T) : 0, "tensor", trace),
        view_{indices_.data<Index>(), values_.data<T>(), static_cast<std::uint32_t>(items), width} {
  }

  const RowList<T>& view() const { return view_; }

  /// Into the MTTKRP's result, which is zero and laid out by `resultColumn`.
  void addToResult(const std::vector<Table<const T>>& tables, std::uint64_t rows,
                   const MttkrpArguments<T>& sums, Stream& stream) const {
    launch({.name = "MTTKRP (sorted)", .mode = sums.modes[0].position + 1U}, tables, rows,
           {view_, sums, 1, sums.stride / kPackSize<T>}, stream);
  }

  void write(const char* name, const std::vector<Table<const T>>& tables, Table<T> output,
             MttkrpArguments<T> sums, Stream& stream) const {
    sums.result = output.values;
    stream.zero(output.values, output.rows * sums.stride * sizeof(T), "MTTKRP: clear result");
    launch({.name = name}, tables, output.rows, {view_, sums, kPackSize<T>, 1}, stream);
  }

 private:
  void launch(const TraceEvent& named, const std::vector<Table<const T>>& tables,
              std::uint64_t outputRows, ListArguments<T> arguments, Stream& stream) const {
    const std::uint64_t items = view_.items;
    const std::uint64_t rowBytes = arguments.sums.rank * sizeof(T);
    std::uint64_t freshRows = 0;
    for (std::size_t k = 0; k < tables.size(); ++k) {
      arguments.sums.modes[k + 1].factor = tables[k].values;
      freshRows += std::min(items, tables[k].rows);
    }
    // The first table's rows are gathered once for each fibre, of which this is the most.
    const std::uint64_t fibres = std::min(items, outputRows * tables[0].rows);
    const std::uint64_t gathered = fibres + items * (view_.width - 1);
    launchRowList(stream,
                  {.name = named.name,
                   .bytes = indices_.bytes() + values_.bytes() +
                            (gathered + std::min(items, outputRows)) * rowBytes,
                   .flops = items * (view_.width + 1) * arguments.sums.rank,
                   .rereadBytes = (gathered - freshRows) * rowBytes,
                   .mode = named.mode},
                  arguments);
  }

  Memory indices_;
  Memory values_;
  RowList<T> view_;
};

template <class T>
Table<const T> factorOf(const MttkrpArguments<T>& arguments, const Shape& shape, unsigned mode) {
  const unsigned k = (mode + arguments.order - arguments.modes[0].position) % arguments.order;
  return {arguments.modes[k].factor, shape[mode]};
}

/// A sorted copy for each mode, which gathers the other factors.
template <class T>
class SortedCopies final : public DeviceTensor<T> {
 public:
  SortedCopies(const Plan& plan, Trace* trace)
      : shape_(plan.shape),
        keys_(plan.lists->copies),
        sorter_(std::in_place, plan.shape, plan.entries, trace) {
    for (const CopyKeys& keys : keys_)
      copies_.emplace_back(plan.entries, keys.size() - 1, true, trace);
  }

  void load(const SparseTensor& tensor, double valueScale, const Job& job, Link& link,
            Stream& stream) override {
    sorter_->upload(tensor, valueScale, job, link);
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      job.throwIfStopped();
      sorter_->sortInto(copies_[k].view(), keys_[k], stream);
      stream.synchronize();
    }
    sorter_.reset();
  }

  void addMttkrp(MttkrpArguments<T> arguments, Stream& stream) override {
    const unsigned mode = arguments.modes[0].position;
    const std::size_t own = keys_.size() == 1 ? 0 : mode;
    std::vector<Table<const T>> tables;
    for (const ModeRun& run : std::span(keys_[own]).subspan(1))
      tables.push_back(factorOf(arguments, shape_, run.first));
    copies_[own].addToResult(tables, shape_[mode], arguments, stream);
  }

  const OwnedList<T>& copy(std::size_t k) const { return copies_[k]; }

 private:
  Shape shape_;
  std::vector<CopyKeys> keys_;
  std::optional<EntrySorter<T>> sorter_;
  std::vector<OwnedList<T>> copies_;
};

/// The tensor as a matrix X between the tuples of its left and right modes. With K the Khatri-Rao
/// rows of one side, P = X · K serves each mode of the other, whose MTTKRP sums P ∘ the side's
/// other factors over the tuples. So a sweep gathers two rows for an entry, or for an array none.
template <class T>
class SplitTensor final : public DeviceTensor<T> {
 public:
  SplitTensor(const Plan& plan, Trace* trace) : shape_(plan.shape) {
    for (const CopyKeys& keys : plan.lists->copies) {
      const ModeRun modes = keys[0];
      const std::uint64_t tuples = modes.tuples(plan.shape);
      Side& side =
          sides_.emplace_back(modes, tuples,
                              Memory(Place::Device, tuples * plan.columns.stride() * sizeof(T),
                                     "partial MTTKRP", trace));
      for (unsigned k = 0; k <= modes.count; ++k)
        side.lists.emplace_back(tuples, modes.count, false, trace);
    }
    if (plan.lists->layout == GpuLayout::Dense) {
      cells_ = std::make_unique<CellArray<T>>(sides_[0].tuples, sides_[1].tuples, trace);
    } else {
      copies_ = std::make_unique<SortedCopies<T>>(plan, trace);
    }
  }

  void load(const SparseTensor& tensor, double valueScale, const Job& job, Link& link,
            Stream& stream) override {
    if (cells_) cells_->load(tensor, valueScale, link);
    if (copies_) copies_->load(tensor, valueScale, job, link, stream);
    for (const Side& side : sides_) {
      for (unsigned k = 0; k < side.lists.size(); ++k) {
        job.throwIfStopped();
        const std::vector<Index> indices = tupleList(side, k);
        link.send(side.lists[k].view().indices, std::span(indices), "tensor");
      }
    }
    link.up().synchronize();
  }

  void addMttkrp(MttkrpArguments<T> arguments, Stream& stream) override {
    const unsigned mode = arguments.modes[0].position;
    const std::size_t own = sideOf(mode);
    const Side& side = sides_[own];
    const Side& other = sides_[1 - own];
    if (contracted_ != own) {
      contracted_.reset();
      other.lists.back().write("MTTKRP: Khatri-Rao rows", factorsOf(other, arguments),
                               other.output(), arguments, stream);
      if (cells_)
        cells_->multiply(own == 1, other.input().values, side.output().values, arguments.stride,
                         stream);
      if (copies_)
        copies_->copy(own).write("MTTKRP: partial", {other.input()}, side.output(), arguments,
                                 stream);
      contracted_ = own;
    }
    std::vector<Table<const T>> tables = factorsOf(side, arguments);
    tables[mode - side.modes.first] = side.input();
    side.lists[mode - side.modes.first].addToResult(tables, shape_[mode], arguments, stream);
  }

  void factorChanged(std::size_t mode) override {
    if (contracted_ != sideOf(mode)) contracted_.reset();
  }

 private:
  struct Side {
    ModeRun modes;
    std::uint64_t tuples;
    Memory table;  ///< A row for each tuple: P on the contracted side, K on the other.
    std::vector<OwnedList<T>> lists{};  ///< Each mode's MTTKRP from P, and last K from the factors.

    Table<T> output() const { return {table.data<T>(), tuples}; }
    Table<const T> input() const { return {table.data<T>(), tuples}; }
  };

  std::size_t sideOf(std::size_t mode) const { return sides_[0].modes.holds(mode) ? 0 : 1; }

  std::vector<Table<const T>> factorsOf(const Side& side,
                                        const MttkrpArguments<T>& arguments) const {
    std::vector<Table<const T>> tables(side.modes.count);
    for (unsigned k = 0; k < side.modes.count; ++k)
      tables[k] = factorOf(arguments, shape_, side.modes.first + k);
    return tables;
  }

  /// The tuples by their index in mode `target`, in whose place P is gathered; or all in order.
  std::vector<Index> tupleList(const Side& side, unsigned target) const {
    const auto lengths = std::span(shape_).subspan(side.modes.first, side.modes.count);
    const bool ofMode = target < lengths.size();
    const std::uint64_t inRow = ofMode ? side.tuples / lengths[target] : 1;
    const std::uint64_t after =
        ofMode
            ? ModeRun{side.modes.first + target + 1, side.modes.count - target - 1}.tuples(shape_)
            : 1;
    std::vector<Index> indices(side.tuples * (lengths.size() + 1));
    for (std::uint64_t item = 0; item < side.tuples; ++item) {
      const std::uint64_t row = item / inRow;
      const std::uint64_t rest = item % inRow;
      const std::uint64_t tuple =
          ofMode ? (rest / after * lengths[target] + row) * after + rest % after : item;
      indices[item] = row;
      std::uint64_t digits = tuple;
      for (std::size_t k = lengths.size(); k-- > 0; digits /= lengths[k])
        indices[(k + 1) * side.tuples + item] = k == target ? tuple : digits % lengths[k];
    }
    return indices;
  }

  Shape shape_;
  std::unique_ptr<SortedCopies<T>> copies_;  ///< X is either these,
  std::unique_ptr<CellArray<T>> cells_;      ///< or this.
  std::vector<Side> sides_;
  std::optional<std::size_t> contracted_;  ///< The side whose table holds a current P.
};

}  // namespace

template <class T>
std::unique_ptr<DeviceTensor<T>> makeListTensor(const Plan& plan, Trace* trace) {
  if (plan.lists->layout != GpuLayout::Sorted) return std::make_unique<SplitTensor<T>>(plan, trace);
  return std::make_unique<SortedCopies<T>>(plan, trace);
}

template std::unique_ptr<DeviceTensor<float>> makeListTensor(const Plan&, Trace*);
template std::unique_ptr<DeviceTensor<double>> makeListTensor(const Plan&, Trace*);

}  // namespace fibra::gpu
