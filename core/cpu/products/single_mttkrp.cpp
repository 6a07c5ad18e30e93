#include <algorithm>

#include "fibra/base/trace.hpp"
#include "fibra/cpu/products/column_panels.hpp"
#include "fibra/cpu/products/products.hpp"
#include "fibra/cpu/products/row_tasks.hpp"
#include "fibra/tensor/sorting.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::cpu {
namespace {

/// The entries grouped by their index in one mode, with their indices in some others.
class Slices {
 public:
  Slices(const SparseTensor& tensor, std::size_t mode, std::span<const std::size_t> others,
         const Job& job)
      : values(tensor.values()) {
    for (const std::size_t n : others) indices.push_back(tensor.indices(n));
    if (mode == 0) {
      offsets = tensor.sliceOffsets();
    } else {
      group(tensor.indices(mode), tensor.length(mode), job);
    }
  }

  /// The offsets and the entries, as they are read.
  static std::uint64_t bytes(std::uint64_t slices, std::uint64_t entries, std::size_t others) {
    return compressedBytes(slices, entries) + entries * (others - 1) * sizeof(Index);
  }

  std::span<const std::uint64_t> offsets;
  std::vector<std::span<const Index>> indices;
  std::span<const double> values;

 private:
  void group(std::span<const Index> slices, Index length, const Job& job) {
    job.report({"Grouping the entries"});
    job.throwIfStopped();
    const std::size_t count = values.size();
    const TraceScope scope(job.trace, {.name = "Group entries",
                                       .kind = EventKind::Copy,
                                       .bytes = 2 * bytes(length, count, indices.size() + 1)});
    ownIndices_.resize(count * indices.size());
    ownValues_.resize(count);
    ownOffsets_ = countingSort(
        count, length, [&](std::size_t e) { return slices[e]; },
        [&](std::size_t e, std::size_t place) {
          ownValues_[place] = values[e];
          for (std::size_t k = 0; k < indices.size(); ++k) {
            ownIndices_[k * count + place] = indices[k][e];
          }
        });
    offsets = ownOffsets_;
    values = ownValues_;
    for (std::size_t k = 0; k < indices.size(); ++k) {
      indices[k] = std::span(ownIndices_).subspan(k * count, count);
    }
  }

  Buffer<std::uint64_t> ownOffsets_;
  Buffer<Index> ownIndices_;
  Buffer<double> ownValues_;
};

std::uint64_t workBytes(const SparseTensor& tensor, std::size_t mode) {
  const std::uint64_t entries = tensor.entryCount();
  const std::uint64_t length = tensor.length(mode);
  const std::uint64_t implied = tensor.isArray() ? entries * tensor.order() * sizeof(Index) : 0;
  if (mode == 0) return implied + compressedBytes(length, 0);
  // The sort has counters for each thread, as far as the entries outnumber them.
  const std::uint64_t counters = std::clamp(entries, length, length * availableThreads());
  return implied + Slices::bytes(length, entries, tensor.order() - 1) +
         compressedBytes(counters, 0);
}

TraceEvent eventOf(const Slices& slices, std::span<const DenseView> factors, std::size_t width,
                   std::size_t valueBytes) {
  const std::uint64_t rows = slices.offsets.size() - 1;
  const std::uint64_t entries = slices.values.size();
  TraceEvent event{.name = "MTTKRP",
                   .bytes = Slices::bytes(rows, entries, factors.size()) +
                            (entries * factors.size() * valueBytes + rows * sizeof(double)) * width,
                   .flops = entries * (factors.size() + 1) * width};
  for (const DenseView& factor : factors) {
    event.tableBytes += factor.rows * width * valueBytes;
    event.rereadBytes +=
        (entries - std::min<std::uint64_t>(entries, factor.rows)) * width * valueBytes;
  }
  return event;
}

/// An SpMM with the first factor, whose gathered rows are multiplied by those of the rest.
template <class T>
void sumSlices(const Slices& slices, std::span<const DenseView> factors, const ColumnPanels& panels,
               std::span<double> result, const Job& job) {
  const SparseKernels<T> kernels = sparseKernels<T>();
  const RowTasks tasks(slices.offsets, panels.taskEntries(factors.size()), job.trace);
  std::vector<Buffer<T>> copies(factors.size());
  panels.forEach([&](std::size_t column, std::size_t width) {
    std::vector<FurtherFactor<T>> all;
    all.reserve(factors.size());
    for (std::size_t k = 0; k < factors.size(); ++k) {
      all.push_back({slices.indices[k].data(), columnsOf(factors[k], column, width, copies[k], job),
                     panels.outgrowsCache(factors[k].rows, sizeof(T))});
    }
    const SpmmPanel<T> panel{{factors[0].rows, slices.offsets, slices.indices[0], slices.values},
                             all[0].rows,
                             width,
                             all[0].prefetch,
                             suitsStreaming(result, panels.width | column | width),
                             std::span(all).subspan(1)};
    const TraceScope scope(job.trace, eventOf(slices, factors, width, sizeof(T)));
    tasks.run([&](auto bounds, Columns<double> to) { kernels.spmm(panel, bounds, to); },
              {&result[column], panels.width}, width, job);
  });
}

}  // namespace

MemoryPlan mttkrp(const SparseTensor& tensor, std::size_t mode, std::span<const DenseView> factors,
                  std::span<double> result, const ProductSetup& setup, const Job& job) {
  std::vector<std::size_t> others;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    if (n != mode) others.push_back(n);
  }
  // The longest goes first, since it decides whether any is prefetched.
  std::ranges::iter_swap(others.begin(), std::ranges::max_element(others, {}, [&](std::size_t n) {
                           return tensor.length(n);
                         }));
  ColumnPanels::Needs needs{factors[mode].columns, 0, result.size_bytes(), workBytes(tensor, mode)};
  std::vector<DenseView> gathered;
  gathered.reserve(others.size());
  for (const std::size_t n : others) {
    gathered.push_back(factors[n]);
    needs.denseRows += factors[n].rows;
  }
  const ColumnPanels panels(needs, setup);
  if (result.empty()) return panels.plan;

  const Slices slices(tensor, mode, others, job);
  (setup.precision == Precision::Float32 ? sumSlices<float> : sumSlices<double>)(slices, gathered,
                                                                                 panels, result,
                                                                                 job);
  return panels.plan;
}

}  // namespace fibra::cpu
