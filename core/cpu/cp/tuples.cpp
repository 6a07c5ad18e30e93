#include "fibra/cpu/cp/tuples.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>

#include "fibra/base/parallel.hpp"

namespace fibra::cpu {
namespace {

constexpr std::size_t kBlock = 1 << 13;
constexpr std::uint64_t kMostTuples = std::numeric_limits<Index>::max();

/// Sets `starts[e − begin]` where entry e differs from the one before it in `column`.
void markChanges(const Index* column, std::size_t begin, std::size_t end,
                 std::uint8_t* __restrict starts) {
  if (begin == 0) starts[0] = 1;
  for (std::size_t e = std::max<std::size_t>(begin, 1); e < end; ++e) {
    starts[e - begin] |= static_cast<std::uint8_t>(column[e] != column[e - 1]);
  }
}

/// For each block of entries and each n, how many tuples of modes 0…n start in it.
std::vector<std::array<std::uint64_t, kMaxOrder>> countRuns(const SparseTensor& tensor,
                                                            std::size_t modes) {
  std::vector<std::array<std::uint64_t, kMaxOrder>> counts((tensor.entryCount() + kBlock - 1) /
                                                           kBlock);
  parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
    std::array<std::uint8_t, kBlock> starts{};
    for (std::size_t n = 0; n < modes; ++n) {
      markChanges(tensor.indices(n).data(), begin, end, starts.data());
      std::uint32_t count = 0;
      for (const std::uint8_t start : starts) count += start;
      counts[begin / kBlock][n] = count;
    }
  });
  return counts;
}

/// The number of possible tuples of the modes from `point` on, if a table of them is affordable.
std::optional<std::size_t> cellsFrom(const SparseTensor& tensor, std::size_t point) {
  double cells = 1;
  for (std::size_t n = point; n < tensor.order(); ++n) cells *= tensor.length(n);
  const auto affordable = std::clamp<std::uint64_t>(tensor.entryCount(), 1 << 20, kMostTuples);
  if (cells > static_cast<double>(affordable)) return std::nullopt;
  return static_cast<std::size_t>(cells);
}

/// Writes the row-major cell numbers of a block's tuples, and marks those cells as used.
void findCells(const SparseTensor& tensor, std::size_t point, std::size_t begin, std::size_t end,
               Index* __restrict cells, Buffer<std::uint8_t>& used) {
  std::fill_n(cells, end - begin, 0);
  for (std::size_t n = point; n < tensor.order(); ++n) {
    const Index* column = tensor.indices(n).data() + begin;
    const Index length = tensor.length(n);
    for (std::size_t k = 0; k < end - begin; ++k) cells[k] = cells[k] * length + column[k];
  }
  std::uint8_t* marks = used.data();
  for (std::size_t k = 0; k < end - begin; ++k) {
    // Reading first keeps the cache line shared between the threads.
    const std::atomic_ref mark(marks[cells[k]]);
    if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
  }
}

}  // namespace

std::vector<Split> possibleSplits(const SparseTensor& tensor) {
  const auto runs = countRuns(tensor, tensor.order() - 1);
  std::vector<Split> splits;
  Buffer<std::uint8_t> used;
  for (std::size_t point = 1; point < tensor.order(); ++point) {
    const std::optional cells = cellsFrom(tensor, point);
    if (!cells) continue;
    if (used.empty()) {
      used.assign(*cells, 0);
      parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
        std::array<Index, kBlock> block;
        findCells(tensor, point, begin, end, block.data(), used);
      });
    }
    // The table of a longer group folds onto that of its last modes.
    for (std::size_t start = *cells; start < used.size(); start += *cells) {
      for (std::size_t cell = 0; cell < *cells; ++cell) used[cell] |= used[start + cell];
    }
    used.resize(*cells);

    Split split{.point = point,
                .rightTuples = static_cast<std::uint64_t>(std::ranges::count(used, 1))};
    for (const auto& block : runs) split.leftTuples += block[point - 1];
    if (split.leftTuples <= kMostTuples) splits.push_back(split);
  }
  return splits;
}

Tuples leftTuples(const SparseTensor& tensor, std::size_t point) {
  std::vector<std::size_t> firstOfBlock{0};
  for (const auto& block : countRuns(tensor, point)) {
    firstOfBlock.push_back(firstOfBlock.back() + block[point - 1]);
  }
  Tuples tuples{std::vector(point, Buffer<Index>(firstOfBlock.back())),
                Buffer<Index>(tensor.entryCount())};
  parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
    std::array<std::uint8_t, kBlock> starts{};
    for (std::size_t n = 0; n < point; ++n)
      markChanges(tensor.indices(n).data(), begin, end, starts.data());
    std::size_t next = firstOfBlock[begin / kBlock];
    for (std::size_t e = begin; e < end; ++e) {
      if (starts[e - begin] != 0) {
        for (std::size_t n = 0; n < point; ++n) tuples.indices[n][next] = tensor.indices(n)[e];
        ++next;
      }
      tuples.ofEntry[e] = static_cast<Index>(next - 1);
    }
  });
  return tuples;
}

Tuples rightTuples(const SparseTensor& tensor, std::size_t point) {
  Tuples tuples{std::vector<Buffer<Index>>(tensor.order() - point),
                Buffer<Index>(tensor.entryCount())};
  Buffer<std::uint8_t> used(cellsFrom(tensor, point).value(), 0);
  parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
    findCells(tensor, point, begin, end, &tuples.ofEntry[begin], used);
  });
  Buffer<Index> numberOfCell(used.size());
  for (std::size_t cell = 0; cell < used.size(); ++cell) {
    if (used[cell] == 0) continue;
    numberOfCell[cell] = static_cast<Index>(tuples.count());
    std::size_t rest = cell;
    for (std::size_t n = tensor.order(); n-- > point; rest /= tensor.length(n)) {
      tuples.indices[n - point].push_back(static_cast<Index>(rest % tensor.length(n)));
    }
  }
  parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) tuples.ofEntry[e] = numberOfCell[tuples.ofEntry[e]];
  });
  return tuples;
}

}  // namespace fibra::cpu
