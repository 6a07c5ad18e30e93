#include <algorithm>
#include <limits>

#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/conformance/product_cases.hpp"

namespace fibra::conformance {
namespace {

/// By the definition, since the reference back end is among those that are checked.
Matrix plainMttkrp(const SparseTensor& tensor, std::size_t mode, std::span<const Matrix> factors) {
  Matrix result(tensor.length(mode), factors[mode].columns());
  for (std::size_t e = 0; e < tensor.entryCount(); ++e) {
    for (std::size_t r = 0; r < result.columns(); ++r) {
      double product = tensor.values()[e];
      for (std::size_t n = 0; n < tensor.order(); ++n) {
        if (n != mode) product *= factors[n](tensor.indices(n)[e], r);
      }
      result(tensor.indices(mode)[e], r) += product;
    }
  }
  return result;
}

void add(std::vector<Case>& cases, const std::string& name, const std::function<TensorPtr()>& make,
         std::size_t rank, bool nonFinite = false) {
  addProductCase(cases, formatted("One MTTKRP, {}, rank {}", name, rank),
                 [=](const Backend& backend, const ProductSetup& setup) {
                   const TensorPtr tensor = make();
                   std::vector<Matrix> factors;
                   for (const Index length : tensor->shape()) {
                     Matrix& factor =
                         factors.emplace_back(randomMatrix(length, rank, factors.size()));
                     if (!nonFinite) continue;
                     factor(0, 0) = std::numeric_limits<double>::quiet_NaN();
                     factor(length - 1, rank - 1) = std::numeric_limits<double>::infinity();
                   }
                   for (std::size_t mode = 0; mode < tensor->order(); ++mode) {
                     compareMttkrp(backend, tensor, mode, factors, setup);
                   }
                 });
}

TensorPtr denseArray() {
  const Shape shape{4, 9, 5};
  return std::make_shared<const SparseTensor>(
      SparseTensor::full(unlabelledModes(shape), randomMatrix(cellsOf(shape), 1, 1).release()));
}

}  // namespace

MemoryPlan compareMttkrp(const Backend& backend, const TensorPtr& tensor, std::size_t mode,
                         std::span<const Matrix> factors, const ProductSetup& setup) {
  std::vector<DenseView> views(factors.size());
  std::ranges::transform(factors, views.begin(), &Matrix::view);
  views[mode] = {.columns = views[mode].columns};
  constexpr double kUnwritten = 1e100;
  Matrix actual(tensor->length(mode), views[mode].columns, kUnwritten);
  MemoryPlan plan = backend.mttkrp(tensor, mode, views, actual.values(), setup, {});
  const double difference =
      productDifference(actual.values(), plainMttkrp(*tensor, mode, factors).values());
  if (difference > productTolerance(setup.precision)) {
    throw Error(formatted("the MTTKRP of mode {} is off by {:.2g}", mode + 1, difference));
  }
  return plan;
}

std::vector<Case> mttkrpCases() {
  std::vector<Case> cases;
  Shape shape{37};
  for (const Index length : {5, 130, 11, 3, 17, 2, 9}) {
    shape.push_back(length);
    add(cases, formatted("order {}", shape.size()), drawn(shape, 200), 3 * shape.size() - 3);
  }
  for (const std::size_t rank : {0, 1, 2, 7, 17, 32, 70, 131}) {
    add(cases, "order 3", drawn({19, 50, 43}, 150), rank);
  }
  add(cases, "no entries", drawn({21, 30, 40}, 0), 4);
  add(cases, "mostly empty slices", drawn({3000, 900, 50}, 100), 4);
  add(cases, "heavy slices", drawn({1, 2, 60, 200}, 20'000, Spread::Uniform), 9);
  add(cases, "a dense array", denseArray, 5);
  add(cases, "NaN and Inf", drawn({30, 20, 40}, 150, Spread::Uniform), 5, true);
  return cases;
}

}  // namespace fibra::conformance
