#include "fibra/compute/self_test.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_methods.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/no_kernels.hpp"
#include "fibra/compute/synthetic.hpp"

namespace fibra {
namespace {

/// Two workspaces that are given the same calls.
class Comparison {
 public:
  Comparison(CpWorkspace& candidate, CpWorkspace& trusted, const CpSetup& setup)
      : candidate_(candidate),
        trusted_(trusted),
        rank_(setup.rank),
        tolerance_(productTolerance(setup.precision)) {}

  void setFactor(std::size_t mode, Index length, std::uint64_t seed) {
    const Matrix factor = randomMatrix(length, rank_, seed, -0.5);
    candidate_.setFactor(mode, factor);
    trusted_.setFactor(mode, factor);
  }

  void compareQueries(std::size_t mode) {
    expect("factor", mode, candidate_.factor(mode).values(), trusted_.factor(mode).values());
    expect("Gram matrix", mode, candidate_.gram(mode).values(), trusted_.gram(mode).values());
    expect("MTTKRP", mode, candidate_.mttkrp(mode).values(), trusted_.mttkrp(mode).values());
  }

  /// One step of ALS, rescaled so that the next step's factors are near 1 again.
  void compareUpdate(std::size_t mode) {
    Matrix transform = randomMatrix(rank_, rank_, 100 + mode, -0.5);
    for (std::size_t r = 0; r < rank_; ++r) transform(r, r) += 2;
    const FactorUpdate actual = candidate_.updateFactor(mode, transform);
    const FactorUpdate expected = trusted_.updateFactor(mode, transform);
    expect("update's Gram matrix", mode, actual.gram.values(), expected.gram.values());
    expect("update's inner products", mode, actual.innerProducts, expected.innerProducts);

    std::vector<double> scales(rank_, 1);
    for (std::size_t r = 0; r < rank_; ++r) {
      if (expected.gram(r, r) > 0) scales[r] = 1 / std::sqrt(expected.gram(r, r));
    }
    candidate_.scaleColumns(mode, scales);
    trusted_.scaleColumns(mode, scales);
    const Matrix factor = candidate_.factor(mode);
    expect("updated factor", mode, factor.values(), trusted_.factor(mode).values());
    trusted_.setFactor(mode, factor);  // Rounding is not to pile up from step to step.
  }

 private:
  void expect(const char* what, std::size_t mode, std::span<const double> actual,
              std::span<const double> expected) const {
    expectClose(what, mode, actual, expected, tolerance_);
  }

  CpWorkspace& candidate_;
  CpWorkspace& trusted_;
  std::size_t rank_;
  double tolerance_;
};

void testProducts(const Multiplier& candidate, const Multiplier& trusted, Precision precision) {
  const TensorPtr matrix = randomTensor({90, 90}, 700, Spread::Skewed, 3);
  const SparseView a{90, matrix->sliceOffsets(), matrix->indices(1), matrix->values()};
  const Matrix tall = randomMatrix(90, 6, 4);
  const ProductSetup setup{precision};
  compareSpmm(candidate, trusted, a, tall, setup);
  compareSddmm(candidate, trusted, a, tall, tall, setup);
  compareSpgemm(candidate, trusted, a, a, setup);
  compareMasked(candidate, trusted, a, a, a, setup);
  compareDense(candidate, trusted, tall, true, tall, setup);
  compareDense(candidate, trusted, tall, false, randomMatrix(6, 5, 5), setup);
  compareDense(candidate, trusted, randomMatrix(9, 90, 6), false, tall, setup);
  compareDense(candidate, trusted, tall, false, randomMatrix(6, 70, 7), setup);
}

/// The first mode's rows are long enough for a GPU to cut them, and the last has empty ones.
void testMethods(const Backend& candidate, const Backend& trusted) {
  const TensorPtr matrix = randomTensor({2, 700}, 2200, Spread::Uniform, 4);
  const TensorPtr tensor = randomTensor({3, 20, 40}, 600, Spread::Skewed, 5);
  try {
    candidate.planEntries(tensor->shape(), tensor->entryCount(), EntryUse::Poisson, {});
  } catch (const NoKernels&) {
    return;  // A back end may have only the kernels of CP-ALS.
  }
  compareNonNegative(candidate, trusted, tensor, {.rank = 2});
  comparePoisson(candidate, trusted, tensor, {.rank = 2, .precision = Precision::Float32});
  compareRowSolves(candidate, trusted, matrix, {.rank = 2});
  compareTucker(candidate, trusted, tensor, {.ranks = {2, 3, 5}});
}

}  // namespace

double relativeDifference(std::span<const double> actual, std::span<const double> expected) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return kInfinite;
  double difference = 0;
  double largest = 0;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (!std::isfinite(actual[k]) || !std::isfinite(expected[k])) return kInfinite;
    difference = std::max(difference, std::abs(actual[k] - expected[k]));
    largest = std::max(largest, std::abs(expected[k]));
  }
  return difference == 0 ? 0 : difference / largest;
}

void expectClose(const char* what, std::size_t mode, std::span<const double> actual,
                 std::span<const double> expected, double tolerance) {
  const double difference = relativeDifference(actual, expected);
  if (difference > tolerance) {
    throw Error(formatted("the {} of mode {} is off by {:.2g}, relative to its largest value", what,
                          mode + 1, difference));
  }
}

MemoryPlan compareBackends(const Backend& candidate, const Backend& trusted,
                           const TensorPtr& tensor, const CpSetup& setup) {
  const auto tested = candidate.prepareCp(tensor, setup, {});
  const auto oracle =
      trusted.prepareCp(tensor, {.rank = setup.rank, .valueScale = setup.valueScale}, {});
  Comparison comparison(*tested, *oracle, setup);
  const std::size_t order = tensor->order();
  for (std::size_t n = 0; n < order; ++n) comparison.setFactor(n, tensor->length(n), n + 1);
  for (std::size_t n = 0; n < order; ++n) comparison.compareQueries(n);
  for (std::size_t n = 0; n < order; ++n) comparison.compareUpdate(n);
  // Whatever a back end keeps from one call for the next must not outlive a changed factor.
  comparison.setFactor(0, tensor->length(0), 99);
  comparison.compareQueries(order - 1);
  return tested->plan();
}

void selfTest(const Backend& candidate, const Backend& trusted) {
  // A short mode and long ones take different paths through a GPU's kernels.
  const TensorPtr tensor = randomTensor({7, 300, 1100}, 3000, Spread::Skewed, 1);
  compareBackends(candidate, trusted, tensor, {.rank = 5, .precision = Precision::Float64});
  compareBackends(candidate, trusted, tensor, {.rank = 12, .precision = Precision::Float32});

  const std::vector<BackendVariant> variants = candidate.variants(Kernel::Mttkrp);
  const TensorPtr small = randomTensor({7, 20, 110}, 1500, Spread::Skewed, 6);
  for (const BackendVariant& variant : variants)
    compareBackends(*variant.backend, trusted, small, {.rank = 5});

  // Keys of 80 bits, and room for only part of the tensor, so that a GPU streams it.
  const TensorPtr wide = randomTensor(Shape(8, 600), 1000, Spread::Uniform, 2);
  CpSetup setup{.rank = 2};
  const Backend& single = variants.empty() ? candidate : *variants.front().backend;
  const std::uint64_t whole = single.planCp(wide->shape(), wide->entryCount(), setup).bytes;
  setup.memoryLimit = whole - std::min<std::uint64_t>(whole, wide->values().size_bytes());
  compareBackends(candidate, trusted, wide, setup);

  testMethods(candidate, trusted);
  if (candidate.multiplier() == nullptr || trusted.multiplier() == nullptr) return;
  for (const Precision precision : {Precision::Float64, Precision::Float32}) {
    testProducts(*candidate.multiplier(), *trusted.multiplier(), precision);
  }
}

}  // namespace fibra
