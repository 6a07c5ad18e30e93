#include "fibra/cpu/ceilings.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/cpu/products/dense_kernels.hpp"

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

Ceilings measureCeilings() { return {bandwidth(), peakFlops<double>(), peakFlops<float>()}; }

}  // namespace fibra::cpu
