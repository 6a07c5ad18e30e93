#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/conformance/product_cases.hpp"
#include "fibra/multiply/multiply.hpp"

#include "fibra/reference/reference_multiplier.hpp"

namespace fibra::conformance {
namespace {

/// A third of the cells of a small shape, or all of them.
TensorPtr operand(const Shape& shape, bool dense) {
  const std::size_t cells = cellsOf(shape);
  if (!dense) return randomTensor(shape, std::min<std::size_t>(cells / 3, 400), Spread::Skewed, 3);
  const Matrix values = randomMatrix(cells, 1, cells);
  return std::make_shared<const SparseTensor>(
      SparseTensor::full(unlabelledModes(shape), {values.values().begin(), values.values().end()}));
}

TensorPtr flipped(const TensorPtr& matrix) {
  Coordinates entries(2);
  for (std::size_t e = 0; e < matrix->entryCount(); ++e) {
    entries.add(std::array{matrix->indices(1)[e], matrix->indices(0)[e]}, matrix->values()[e]);
  }
  return std::make_shared<const SparseTensor>(Modes{matrix->modes()[1], matrix->modes()[0]},
                                              std::move(entries));
}

/// `expected` with zeros in those cells of `actual` that it lacks.
SparseTensor padded(const SparseTensor& expected, const SparseTensor& actual) {
  Coordinates entries(expected.order());
  for (const SparseTensor* tensor : {&actual, &expected}) {
    for (std::size_t n = 0; n < tensor->order(); ++n) {
      std::ranges::copy(tensor->indices(n), std::back_inserter(entries.indices[n]));
    }
  }
  entries.values.assign(actual.entryCount(), 0);
  std::ranges::copy(expected.values(), std::back_inserter(entries.values));
  return {expected.modes(), std::move(entries)};
}

/// A result has the entries of the reference, in order. Only a dense one may have zeros besides.
void expectSame(const SparseTensor& actual, const SparseTensor& plain, Precision precision) {
  if (actual.shape() != plain.shape()) throw Error("the product has the wrong shape");
  const SparseTensor expected = actual.isFull() ? padded(plain, actual) : plain;
  for (std::size_t n = 0; n < actual.order(); ++n) {
    if (!std::ranges::equal(actual.indices(n), expected.indices(n))) {
      throw Error("the product has its entries in the wrong places");
    }
  }
  if (productDifference(actual.values(), expected.values()) > productTolerance(precision)) {
    throw Error("the product has the wrong values");
  }
}

struct TensorForm {
  std::string name;
  Shape a;
  Shape b;
  MultiplyOptions options{};
  bool sparseOnly = false;
};

void check(const Backend& backend, const TensorForm& form, bool denseA, bool denseB,
           const ProductSetup& setup) {
  const TensorPtr a = operand(form.a, denseA);
  const TensorPtr b = operand(form.b, denseB);
  MultiplyOptions options = form.options;
  options.setup = setup;
  const TensorPtr expected = reference::timesAlongMode(*(options.transposeA ? flipped(a) : a),
                                                       options.mode.value_or(a->order() - 1),
                                                       *(options.transposeB ? flipped(b) : b));
  expectSame(*multiply(backend, *a, *b, options).tensor, *expected, setup.precision);
}

std::vector<TensorForm> forms() {
  constexpr Index kHuge = 4'000'000'000;
  std::vector<TensorForm> all{
      {"A · B", {41, 35}, {35, 9}},
      {"Aᵀ · B", {41, 35}, {41, 9}, {.transposeA = true}},
      {"A · Bᵀ", {41, 35}, {9, 35}, {.transposeB = true}},
      {"a matrix along its first mode", {41, 35}, {41, 9}, {.mode = 0}},
      {"matrix times vector", {41, 35}, {35}},
      {"vector times matrix", {35}, {35, 9}},
      {"hypersparse A · B", {kHuge, kHuge}, {kHuge, kHuge}, {}, true},
      {"hypersparse Aᵀ · B", {kHuge, 30}, {kHuge, kHuge}, {.transposeA = true}, true},
  };
  const Shape shape{6, 13, 4, 7};
  for (const std::size_t mode : {0, 1, 3}) {
    all.push_back({formatted("TTM, mode {}", mode + 1), shape, {shape[mode], 5}, {.mode = mode}});
    all.push_back({formatted("TTV, mode {}", mode + 1), shape, {shape[mode]}, {.mode = mode}});
  }
  return all;
}

void refusesAResultThatCannotFit(const Backend& backend) {
  // A column times a row, each with 2²⁰ entries.
  constexpr Index kLength = 1 << 20;
  Coordinates entries(2);
  for (Index i = 0; i < kLength; ++i) entries.add(std::array{i, Index{0}}, 1);
  const SparseTensor column(unlabelledModes({kLength, 2}), std::move(entries));
  try {
    multiply(backend, column, column, {.transposeB = true});
  } catch (const DoesNotFit& error) {
    if (std::string_view(error.what()).find("with 1,099,511,627,776 entries") != std::string::npos)
      return;
    throw;
  }
  throw Error("a result of 12 TiB was accepted");
}

}  // namespace

std::vector<Case> tensorProductCases() {
  std::vector<Case> cases;
  for (const TensorForm& form : forms()) {
    for (unsigned dense = 0; dense < (form.sparseOnly ? 1U : 4U); ++dense) {
      const bool denseA = dense / 2 != 0;
      const bool denseB = dense % 2 != 0;
      addProductCase(cases,
                     formatted("{}, {} by {}", form.name, denseA ? "dense" : "sparse",
                               denseB ? "dense" : "sparse"),
                     [=](const Backend& backend, const ProductSetup& setup) {
                       check(backend, form, denseA, denseB, setup);
                     });
    }
  }
  cases.push_back({"a sparse result that cannot fit is refused", refusesAResultThatCannotFit});
  return cases;
}

}  // namespace fibra::conformance
