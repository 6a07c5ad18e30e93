#include "fibra/cpu/cp/layout.hpp"
#include "fibra/cpu/cp/row_sums.hpp"

namespace fibra::cpu {
namespace {

template <class T>
RowSums<T> sortedCopy(const LayoutSetup<T>& setup, std::size_t mode, const Job& job) {
  job.throwIfStopped();
  const SparseTensor& tensor = *setup.tensor;
  const std::size_t width = tensor.order() - 1;
  std::array<const Index*, kMaxCpOrder> columns{};
  for (std::size_t k = 0; k < width; ++k) columns[k] = tensor.indices(k < mode ? k : k + 1).data();
  return {setup,
          tensor.length(mode),
          tensor.entryCount(),
          width,
          [rows = tensor.indices(mode).data()](std::size_t e) { return rows[e]; },
          [columns, width, values = tensor.values().data(), scale = setup.valueScale](
              std::size_t e, Index* indices) {
            for (std::size_t k = 0; k < width; ++k) indices[k] = columns[k][e];
            return values[e] * scale;
          }};
}

/// One copy of the entries for each mode, grouped by that mode's index. Every output row has one
/// owner and is summed in registers, so nothing is zeroed, locked or reduced.
template <class T>
class SortedLayout final : public Layout<T> {
 public:
  SortedLayout(const LayoutSetup<T>& setup, const Job& job) : trace_(setup.trace) {
    const Shape shape = setup.tensor->shape();
    for (std::size_t mode = 0; mode < shape.size(); ++mode) {
      std::vector<std::uint64_t> tableRows;
      for (const std::size_t n : modeRange(0, shape.size(), mode)) tableRows.push_back(shape[n]);
      copies_.emplace_back(sortedCopy(setup, mode, job)).arrange(setup, tableRows, mode == 0);
    }
  }

  void mttkrp(const std::vector<Table<T>>& factors,
              const typename Layout<T>::Request& request) override {
    const RowSums<T>& copy = copies_[request.mode];
    const auto tables = tablesOf(factors, modeRange(0, factors.size(), request.mode));
    const TraceScope scope(trace_,
                           copy.event(request.name, request.mode, request.sinkFlops, tables));
    copy.compute(tables, request.sink, request.result);
  }

  void setStride(std::size_t stride) override {
    for (RowSums<T>& copy : copies_) copy.setStride(stride);
  }

 private:
  Trace* trace_;
  std::vector<RowSums<T>> copies_;
};

}  // namespace

template <class T>
std::vector<RowSums<T>> sortedCopies(const LayoutSetup<T>& setup, const Job& job) {
  std::vector<RowSums<T>> copies;
  copies.reserve(setup.tensor->order());
  for (std::size_t mode = 0; mode < setup.tensor->order(); ++mode)
    copies.push_back(sortedCopy(setup, mode, job));
  return copies;
}

template <class T>
std::unique_ptr<Layout<T>> makeSortedLayout(const LayoutSetup<T>& setup, const Job& job) {
  return std::make_unique<SortedLayout<T>>(setup, job);
}

template std::vector<RowSums<float>> sortedCopies(const LayoutSetup<float>&, const Job&);
template std::vector<RowSums<double>> sortedCopies(const LayoutSetup<double>&, const Job&);
template std::unique_ptr<Layout<float>> makeSortedLayout(const LayoutSetup<float>&, const Job&);
template std::unique_ptr<Layout<double>> makeSortedLayout(const LayoutSetup<double>&, const Job&);

}  // namespace fibra::cpu
