#include "fibra/gpu/products/spgemm_panels.hpp"

#include <numeric>
#include <utility>

#include "fibra/tensor/sorting.hpp"

namespace fibra::gpu {
namespace {

constexpr std::size_t kTaskRows = 4096;

/// Takes rows while they fit.
class PanelCutter {
 public:
  PanelCutter(const Factors& factors, std::span<const std::uint64_t> offsets,
              const PassCosts& costs)
      : factors_(factors),
        offsets_(offsets),
        costs_(costs),
        lastPanel_(costs.gathers ? factors.b.rows() : 0, 0) {}

  PanelCut cut(const Device& device) {
    const std::uint64_t rows = factors_.a.rows();
    const std::uint64_t mostProducts = productsInLaunch(device);
    std::uint64_t most = std::min(largestBufferIn(costs_.room / 4), kMostPanelBytes);
    panel_ = {0, rows};
    if (!costs_.gathers && factors_.oversized.empty() &&
        allocatedBytes(input()) + allocatedBytes(output()) <= costs_.room) {
      cut_.streamed = false;
      const std::uint64_t panels = device.overlapPanels(input() + output());
      if (panels == 1 && factors_.allProducts <= mostProducts)
        return {{panel_}, {1, input()}, {1, output()}, false};
      most = std::min(most, divideUp(std::max(input(), output()), panels));
    }
    auto oversized = factors_.oversized.begin();
    for (std::uint64_t row = 0; row < rows; ++row) {
      if (oversized != factors_.oversized.end() && *oversized == row) {
        ++oversized;
        continue;
      }
      const bool follows = !cut_.panels.empty() && panel_.end() == row;
      if (follows) addRow();
      if (!follows || std::max(input(), output()) > most || products_ > mostProducts) {
        cut_.panels.emplace_back();
        panel_ = {row, 0};
        products_ = rowsOfB_ = entriesOfB_ = 0;
        addRow();
      }
      cut_.panels.back() = panel_;
      cut_.input.bytes = std::max(cut_.input.bytes, input());
      cut_.output.bytes = std::max(cut_.output.bytes, output());
    }
    cut_.input.count = cut_.output.count = std::min<std::size_t>(cut_.panels.size(), 2);
    return std::move(cut_);
  }

 private:
  void addRow() {
    const std::uint64_t row = panel_.end();
    ++panel_.count;
    products_ += factors_.products[row];
    if (!costs_.gathers) return;
    for (const Index k : sliceOf(factors_.a, {row, 1}).indices) {
      if (std::exchange(lastPanel_[k], cut_.panels.size()) == cut_.panels.size()) continue;
      rowsOfB_ += 1;
      entriesOfB_ += factors_.lengthInB(k);
    }
  }
  std::uint64_t across(std::span<const std::uint64_t> offsets) const {
    return offsets.empty() ? 0 : offsets[panel_.end()] - offsets[panel_.first];
  }
  std::uint64_t input() const {
    return costs_.input(panel_.count, across(factors_.a.offsets), rowsOfB_, entriesOfB_);
  }
  std::uint64_t output() const { return costs_.output(panel_.count, across(offsets_)); }

  const Factors& factors_;
  std::span<const std::uint64_t> offsets_;
  const PassCosts& costs_;
  Buffer<Index> lastPanel_;  ///< For each row of B, the last panel that named it, from 1.
  PanelCut cut_;
  Range panel_;
  std::uint64_t products_ = 0;
  std::uint64_t rowsOfB_ = 0;
  std::uint64_t entriesOfB_ = 0;
};

}  // namespace

Factors::Factors(const SparseView& left, const SparseView& right, Trace* trace)
    : a(left), b(right), products(left.rows()) {
  const TraceScope scope(trace, {.name = "SpGEMM: count products",
                                 .bytes = a.offsets.size_bytes() + a.indices.size_bytes()});
  parallelBlocks(a.rows(), kTaskRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::uint64_t sum = 0;
      for (const Index k : sliceOf(a, {i, 1}).indices) sum += lengthInB(k);
      products[i] = sum;
    }
  });
  allProducts = std::reduce(products.begin(), products.end());
}

std::uint64_t PassCosts::input(std::uint64_t rows, std::uint64_t entries, std::uint64_t rowsOfB,
                               std::uint64_t entriesOfB) const {
  return 9 * kArrayAlignment + (2 * rows + rowsOfB + 3) * sizeof(std::uint64_t) +
         rows * sizeof(Index) + (entries + entriesOfB) * (sizeof(Index) + valueBytes);
}

std::uint64_t PassCosts::output(std::uint64_t rows, std::uint64_t results) const {
  if (valueBytes == 0) return rows * sizeof(std::uint32_t);
  return results * (valueBytes + sizeof(Index));
}

bool PassCosts::holdsRow(std::uint64_t entries, std::uint64_t products,
                         std::uint64_t columns) const {
  return std::max(input(1, entries, gathers ? entries : 0, gathers ? products : 0),
                  output(1, std::min(products, columns))) <= largestBufferIn(room / 4);
}

PanelCut cutPanels(const Factors& factors, std::span<const std::uint64_t> offsets,
                   const PassCosts& costs, const Device& device) {
  return PanelCutter(factors, offsets, costs).cut(device);
}

Buffer<Index> binRows(const Factors& factors, Range rows, std::span<const std::uint64_t> offsets,
                      SpgemmWork& work) {
  const std::size_t idle = work.bins.size();
  Buffer<std::uint8_t> binOfRow(rows.count);
  for (std::uint64_t i = rows.first; i < rows.end(); ++i) {
    const std::uint64_t products = factors.products[i];
    const std::uint64_t results = work.numeric ? offsets[i + 1] - offsets[i] : 0;
    const std::size_t number =
        products == 0
            ? idle
            : binOf(work.numeric ? results : std::min(products, work.columns), work.columns);
    binOfRow[i - rows.first] = number;
    if (number == idle) continue;
    RowBin& bin = work.bins[number];
    bin.rows += 1;
    bin.entries += factors.a.offsets[i + 1] - factors.a.offsets[i];
    bin.products += products;
    bin.results += results;
  }
  Buffer<Index> order(rows.count);
  const Buffer<std::uint64_t> starts = countingSort(
      rows.count, idle + 1, [&](std::size_t i) { return binOfRow[i]; },
      [&](std::size_t i, std::size_t place) { order[place] = i; });
  order.resize(starts[idle]);
  return order;
}

CompressedRows RowGatherer::gather(const SparseView& b, std::span<Index> indices) {
  numbers_.resize(b.rows(), 0);
  CompressedRows rows{b.columns, {0}, {}, {}};
  Buffer<Index> picked;
  for (Index& k : indices) {
    if (numbers_[k] == 0) {
      picked.push_back(k);
      numbers_[k] = picked.size();
      rows.offsets.push_back(rows.offsets.back() + sliceOf(b, {k, 1}).entries());
    }
    k = numbers_[k] - 1;
  }
  rows.indices.resize(rows.offsets.back());
  rows.values.resize(rows.offsets.back());
  parallelBlocks(picked.size(), kTaskRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n) {
      const SparseView row = sliceOf(b, {picked[n], 1});
      std::ranges::copy(row.indices, rows.indices.data() + rows.offsets[n]);
      std::ranges::copy(row.values, rows.values.data() + rows.offsets[n]);
      numbers_[picked[n]] = 0;
    }
  });
  return rows;
}

}  // namespace fibra::gpu
