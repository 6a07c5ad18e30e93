#include "fibra/cpu/ceilings.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/system.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cpu/caches.hpp"
#include "fibra/cpu/products/dense_kernels.hpp"
#include "fibra/cpu/products/sparse_kernels.hpp"

namespace fibra::cpu {
namespace {

constexpr int kRounds = 5;
constexpr std::size_t kBlockValues = 1 << 17;
/// Blocks of 1 MiB in each of two buffers: several times the largest cache of such a machine.
constexpr std::size_t kLeastBlocks = 96;
constexpr std::size_t kBlocksPerThread = 12;
constexpr std::size_t kSpinsPerThread = 16;
constexpr std::size_t kSpinRounds = 1 << 17;

/// The most work in a second, where `task(k)` returns the work that it did.
double bestRate(std::size_t tasks, const std::function<double(std::size_t)>& task) {
  std::vector<double> work(tasks);
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Stopwatch watch;
    parallelFor(tasks, [&](std::size_t k) { work[k] = task(k); });
    best = std::max(best, std::accumulate(work.begin(), work.end(), 0.0) / watch.seconds());
  }
  return best;
}

template <class T>
double peakFlops() {
  const auto spin = denseKernels<T>().spin;
  return bestRate(kSpinsPerThread * availableThreads(),
                  [&](std::size_t) { return spin(kSpinRounds); });
}

/// Every thread reads from one table of so many bytes: in order, and as an SpMM of width 32 does.
MemoryLevel measureLevel(const char* name, std::uint64_t capacity, std::uint64_t tableBytes) {
  constexpr std::size_t kWidth = 32;
  constexpr std::size_t kRowEntries = 64;
  constexpr std::size_t kTaskRows = 256;
  const std::size_t rows = tableBytes / sizeof(double) / kWidth;
  Buffer<double> table(rows * kWidth);
  parallelBlocks(table.size(), kBlockValues, [&](std::size_t begin, std::size_t end) {
    std::fill(table.data() + begin, table.data() + end, sizeof(double));
  });
  // A task's worth more is there to be prefetched.
  const std::size_t tasks =
      std::max<std::size_t>(8 * availableThreads(), rows / kRowEntries / kTaskRows);
  CompressedRows a{rows, Buffer<std::uint64_t>((tasks + 1) * kTaskRows + 1), {}, {}};
  for (std::size_t i = 0; i < a.offsets.size(); ++i) a.offsets[i] = i * kRowEntries;
  a.values.assign(a.offsets.back(), 1);
  a.indices.resize(a.offsets.back());
  Random random(1);
  for (Index& column : a.indices) column = static_cast<Index>((random.bits() >> 32) * rows >> 32);
  const SpmmPanel<double> panel{
      a.view(), {table.data(), kWidth}, kWidth, tableBytes > caches().second};
  const auto spmm = sparseKernels<double>().spmm;
  const std::size_t span = std::min(table.size(), kBlockValues);
  const std::size_t spans = table.size() / span;
  return {name, capacity,
          bestRate(std::max(8 * tasks, spans),
                   [&](std::size_t k) { return sumValues(&table[k % spans * span], span); }),
          bestRate(tasks, [&](std::size_t k) {
            Buffer<double> sums(kTaskRows * kWidth);
            spmm(panel, std::span(a.offsets).subspan(k * kTaskRows, kTaskRows + 1),
                 {sums.data(), kWidth});
            return 1.0 * kTaskRows * kRowEntries * kWidth * sizeof(double);
          })};
}

std::vector<MemoryLevel> memoryLevels() {
  const auto [first, second, shared] = caches();
  std::vector levels{measureLevel("L2", second, second / 2)};
  // Others use the shared cache too.
  if (shared > 4 * second)
    levels.push_back(measureLevel("L3", shared, std::max(2 * second, shared / 4)));
  levels.push_back(measureLevel(
      "memory", UINT64_MAX,
      std::clamp<std::uint64_t>(std::min(6 * shared, availableMemory() / 8), 8 * second,
                                std::max<std::uint64_t>(8 * second, 512 << 20))));
  return levels;
}

double bandwidth() {
  constexpr std::size_t kBlockBytes = kBlockValues * sizeof(double);
  const std::size_t blocks =
      std::min<std::size_t>(std::max(kLeastBlocks, kBlocksPerThread * availableThreads()),
                            availableMemory() / 8 / kBlockBytes + 1);
  Buffer<double> values(2 * blocks * kBlockValues);
  const auto block = [&](std::size_t k) { return &values[k * kBlockValues]; };
  // Each value holds its own size, so a sum counts the bytes that were read.
  parallelFor(2 * blocks,
              [&](std::size_t k) { std::fill_n(block(k), kBlockValues, sizeof(double)); });
  const double copying = bestRate(blocks, [&](std::size_t k) {
    streamValues(block(k), kBlockValues, block(blocks + k));
    return 2.0 * kBlockBytes;
  });
  return std::max(copying, bestRate(2 * blocks, [&](std::size_t k) {
                    return sumValues(block(k), kBlockValues);
                  }));
}

}  // namespace

Ceilings measureCeilings() {
  return {bandwidth(), peakFlops<double>(), peakFlops<float>(), 0, memoryLevels()};
}

}  // namespace fibra::cpu
