#include <algorithm>

#include "fibra/base/trace.hpp"
#include "fibra/cpu/products/dense_kernels.hpp"
#include "fibra/cpu/products/products.hpp"

namespace fibra::cpu {
namespace {

/// A task reads at least this many values of A.
constexpr std::size_t kTaskValues = 1 << 16;
constexpr std::size_t kTaskRowMultiple = 32;
/// A sum is cut into at most this many parts. The cuts do not depend on the threads.
constexpr std::size_t kMostParts = 128;
/// With fewer rows than this, TSM2 cuts the inner length.
constexpr std::size_t kFewRows = 256;
/// Of the result, for each task of a general product. It is whole register tiles.
constexpr std::size_t kBlockSide = 192;
constexpr std::size_t kWidestVectorBytes = 64;

bool usesBlocks(const ProductSizes& sizes, Method method) {
  return method == Method::Blocks || (sizes.kernel == Kernel::Dense && method != Method::Tiles);
}

/// How many parts of the inner length are summed apart.
std::size_t partsOf(const ProductSizes& sizes) {
  if (sizes.rows >= kFewRows) return 1;
  return std::clamp<std::size_t>(sizes.rows * sizes.inner / kTaskValues, 1, kMostParts);
}

/// `c` = the sum of what `part(range, sums)` leaves in zeroed sums, for ranges of the inner length.
void sumParts(const ProductSizes& sizes, std::span<double> c, const Job& job,
              const std::function<void(Range, double*)>& part) {
  const std::size_t parts = partsOf(sizes);
  Buffer<double> sums(parts * c.size(), 0);
  runTasks(job, "Multiplying", parts, [&](std::size_t p) {
    part({sizes.inner * p / parts, sizes.inner * (p + 1) / parts}, &sums[p * c.size()]);
  });
  std::copy_n(sums.begin(), c.size(), c.begin());
  for (std::size_t p = 1; p < parts; ++p) {
    for (std::size_t k = 0; k < c.size(); ++k) c[k] += sums[p * c.size() + k];
  }
}

template <class T>
void gram(const ProductSizes& sizes, DenseView a, DenseView b, std::span<double> c,
          const Job& job) {
  const DenseKernels<T> kernels = denseKernels<T>();
  sumParts(sizes, c, job, [&](Range rows, double* sums) { kernels.addGram(a, b, rows, sums); });
  if (a.values != b.values || a.columns != b.columns) return;
  for (std::size_t i = 0; i < a.columns; ++i) {
    for (std::size_t j = 0; j < i; ++j) c[i * a.columns + j] = c[j * a.columns + i];
  }
}

template <class T>
void timesThin(const ProductSizes& sizes, DenseView a, DenseView b, std::span<double> c,
               const Job& job) {
  const DenseKernels<T> kernels = denseKernels<T>();
  const std::size_t stride = (b.columns + kernels.lanes - 1) / kernels.lanes * kernels.lanes;
  Buffer<T> copy(b.rows * stride, 0);
  for (std::size_t k = 0; k < b.rows; ++k) std::copy_n(b.row(k), b.columns, &copy[k * stride]);
  const Packed<T> packed{copy.data(), b.columns, stride};
  if (partsOf(sizes) > 1) {
    return sumParts(sizes, c, job, [&](Range inner, double* sums) {
      kernels.timesThin(a, {0, a.rows}, inner, packed, sums, false);
    });
  }
  const bool stream = suitsStreaming(c, b.columns);
  const std::size_t rows = (kTaskValues / a.columns / kTaskRowMultiple + 1) * kTaskRowMultiple;
  runTasks(job, "Multiplying", (a.rows + rows - 1) / rows, [&](std::size_t task) {
    kernels.timesThin(a, {task * rows, std::min(a.rows, (task + 1) * rows)}, {0, a.columns}, packed,
                      &c[task * rows * b.columns], stream);
  });
}

template <class T>
void byBlocks(const ProductSizes& sizes, DenseView a, bool transposeA, DenseView b,
              std::span<double> c, const Job& job) {
  const DenseKernels<T> kernels = denseKernels<T>();
  const std::size_t across = (sizes.columns + kBlockSide - 1) / kBlockSide;
  const auto side = [](std::size_t block, std::size_t length) {
    return Range{block * kBlockSide, std::min((block + 1) * kBlockSide, length)};
  };
  runTasks(job, "Multiplying", (sizes.rows + kBlockSide - 1) / kBlockSide * across,
           [&](std::size_t task) {
             kernels.multiplyBlock(a, transposeA, b, side(task / across, sizes.rows),
                                   side(task % across, sizes.columns), c.data(), job);
           });
}

}  // namespace

MemoryPlan planDense(const ProductSizes& sizes, const ProductSetup& setup, Method method) {
  const std::uint64_t result = sizes.rows * sizes.columns * sizeof(double);
  if (usesBlocks(sizes, method))
    return checkedPlan(result, 0, setup, "packed blocks, one for each task");
  const std::uint64_t packed =
      sizes.kernel == Kernel::Gram
          ? 0
          : sizes.inner * ((sizes.columns * sizeof(double) + kWidestVectorBytes - 1) /
                           kWidestVectorBytes * kWidestVectorBytes);
  const std::size_t parts = partsOf(sizes);
  return checkedPlan(result, packed + (parts > 1 ? parts * result : 0), setup,
                     parts > 1 ? "register tiles, the sums cut into parts" : "register tiles");
}

MemoryPlan multiplyDense(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                         const ProductSetup& setup, Method method, const Job& job) {
  const ProductSizes sizes = denseSizes(a.rows, a.columns, transposeA, b.columns);
  MemoryPlan plan = planDense(sizes, setup, method);
  const bool blocks = usesBlocks(sizes, method);
  const bool oneOperand = transposeA && a.values == b.values && a.columns == b.columns;
  const bool halved = oneOperand && !blocks;
  const TraceScope scope(
      job.trace,
      {.name = blocks ? "Dense product" : std::string(nameOf(sizes.kernel)),
       .bytes = (sizes.inner * (sizes.rows + (oneOperand ? 0 : sizes.columns)) + c.size()) *
                sizeof(double),
       .flops = sizes.inner * sizes.rows * (halved ? sizes.columns + 1 : 2 * sizes.columns)});
  const bool single = setup.precision == Precision::Float32;
  if (c.empty() || sizes.inner == 0) {
    std::ranges::fill(c, 0);
  } else if (blocks) {
    (single ? byBlocks<float> : byBlocks<double>)(sizes, a, transposeA, b, c, job);
  } else if (transposeA) {
    (single ? gram<float> : gram<double>)(sizes, a, b, c, job);
  } else {
    (single ? timesThin<float> : timesThin<double>)(sizes, a, b, c, job);
  }
  return plan;
}

}  // namespace fibra::cpu
