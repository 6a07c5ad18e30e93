#include "fibra/compute/compare_products.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fibra/base/formatted.hpp"
#include "fibra/compute/synthetic.hpp"

namespace fibra {
namespace {

/// Fills a result beforehand, so that a cell that is not written shows.
constexpr double kUnwritten = 1e100;

void expectSame(std::string_view product, std::span<const double> actual,
                std::span<const double> expected, const ProductSetup& setup) {
  const double difference = productDifference(actual, expected);
  if (difference > productTolerance(setup.precision)) {
    throw Error(formatted("the result of {} is off by {:.2g}, relative to its largest value",
                          product, difference));
  }
}

Matrix another(const Matrix& matrix) { return randomMatrix(matrix.rows(), matrix.columns(), 77); }

CompressedRows computed(SparseProduct& product, std::size_t columns) {
  CompressedRows result{columns, product.count({}), {}, {}};
  result.indices.assign(result.offsets.back(), std::numeric_limits<Index>::max());
  result.values.assign(result.offsets.back(), kUnwritten);
  product.fill(result, {});
  return result;
}

}  // namespace

double productDifference(std::span<const double> actual, std::span<const double> expected,
                         double leastScale) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return kInfinite;
  double difference = 0;
  double largest = leastScale;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (std::isfinite(actual[k]) && std::isfinite(expected[k])) {
      difference = std::max(difference, std::abs(actual[k] - expected[k]));
      largest = std::max(largest, std::abs(expected[k]));
    } else if (actual[k] != expected[k] && !(std::isnan(actual[k]) && std::isnan(expected[k]))) {
      return kInfinite;
    }
  }
  return difference == 0 ? 0 : difference / largest;
}

double productTolerance(Precision precision) {
  return precision == Precision::Float64 ? 1e-11 : 2e-4;
}

MemoryPlan compareSpmm(const Multiplier& candidate, const Multiplier& trusted, const SparseView& a,
                       const Matrix& b, const ProductSetup& setup) {
  const auto tested = candidate.prepare(Kernel::Spmm, a, b.columns(), setup, {});
  const auto oracle = trusted.prepare(Kernel::Spmm, a, b.columns(), {}, {});
  for (const Matrix& right : {b, another(b)}) {
    Matrix actual(a.rows(), b.columns(), kUnwritten);
    Matrix expected = actual;
    tested->multiply(right.view(), actual.values(), {});
    oracle->multiply(right.view(), expected.values(), {});
    expectSame(nameOf(Kernel::Spmm), actual.values(), expected.values(), setup);
  }
  return tested->plan();
}

MemoryPlan compareSddmm(const Multiplier& candidate, const Multiplier& trusted, const SparseView& s,
                        const Matrix& x, const Matrix& y, const ProductSetup& setup) {
  const auto tested = candidate.prepare(Kernel::Sddmm, s, x.columns(), setup, {});
  const auto oracle = trusted.prepare(Kernel::Sddmm, s, x.columns(), {}, {});
  for (const auto& [left, right] : {std::pair(x, y), std::pair(another(x), another(y))}) {
    std::vector actual(s.entries(), kUnwritten);
    std::vector expected = actual;
    tested->sample(left.view(), right.view(), actual, {});
    oracle->sample(left.view(), right.view(), expected, {});
    expectSame(nameOf(Kernel::Sddmm), actual, expected, setup);
  }
  return tested->plan();
}

MemoryPlan compareSpgemm(const Multiplier& candidate, const Multiplier& trusted,
                         const SparseView& a, const SparseView& b, const ProductSetup& setup) {
  const auto tested = candidate.prepare(a, b, setup, {});
  const CompressedRows actual = computed(*tested, b.columns);
  const CompressedRows expected = computed(*trusted.prepare(a, b, {}, {}), b.columns);
  if (actual.offsets != expected.offsets) throw Error("the rows of SpGEMM have the wrong lengths");
  if (actual.indices != expected.indices) throw Error("the rows of SpGEMM have the wrong columns");
  expectSame(nameOf(Kernel::Spgemm), actual.values, expected.values, setup);
  return tested->plan();
}

MemoryPlan compareMasked(const Multiplier& candidate, const Multiplier& trusted,
                         const SparseView& mask, const SparseView& x, const SparseView& y,
                         const ProductSetup& setup) {
  std::vector actual(mask.entries(), kUnwritten);
  std::vector expected = actual;
  MemoryPlan plan = candidate.multiplyMasked(mask, x, y, actual, setup, {});
  trusted.multiplyMasked(mask, x, y, expected, {}, {});
  expectSame("masked SpGEMM", actual, expected, setup);
  if (!std::ranges::equal(actual, expected, [](double a, double b) { return a == 0 || b != 0; })) {
    throw Error("masked SpGEMM has a value where the rows share no column");
  }
  return plan;
}

MemoryPlan compareDense(const Multiplier& candidate, const Multiplier& trusted, const Matrix& a,
                        bool transposeA, const Matrix& b, const ProductSetup& setup) {
  const ProductSizes sizes = denseSizes(a.rows(), a.columns(), transposeA, b.columns());
  Matrix actual(sizes.rows, sizes.columns, kUnwritten);
  Matrix expected = actual;
  MemoryPlan plan = candidate.multiply(a.view(), transposeA, b.view(), actual.values(), setup, {});
  trusted.multiply(a.view(), transposeA, b.view(), expected.values(), {}, {});
  expectSame(nameOf(sizes.kernel), actual.values(), expected.values(), setup);
  return plan;
}

}  // namespace fibra
