#include <algorithm>
#include <limits>

#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/conformance/product_cases.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/reference/reference_multiplier.hpp"

namespace fibra::conformance {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

using Lengths = std::vector<std::size_t>;

/// A matrix with rows of these lengths, each spread over all columns.
struct Pattern {
  Lengths lengths;
  std::size_t columns;

  CompressedRows make() const {
    Random random(lengths.size() + columns);
    CompressedRows matrix{columns, {0}, {}, {}};
    for (const std::size_t length : lengths) {
      for (std::size_t e = 0; e < length; ++e) {
        const std::size_t first = columns * e / length;
        const std::size_t choices = columns * (e + 1) / length - first;
        matrix.indices.push_back(static_cast<Index>(first + random.bits() % choices));
        matrix.values.push_back(3 * random.uniform() - 1);
      }
      matrix.offsets.push_back(matrix.values.size());
    }
    return matrix;
  }
};

Lengths cycled(const Lengths& lengths, std::size_t rows) {
  Lengths all(rows);
  for (std::size_t i = 0; i < rows; ++i) all[i] = lengths[i % lengths.size()];
  return all;
}

/// Rows on either side of a tile and of a segment, at every alignment.
Pattern awkwardRows() {
  return {{0, 1, 2, 3, 0, 28, 29, 30, 31, 32, 33, 35, 63, 64, 65, 0, 511, 513, 7, 545, 5, 0}, 600};
}

void addSpmmAndSddmm(std::vector<Case>& cases, const std::string& name, const Pattern& pattern,
                     std::size_t width, bool nonFinite = false) {
  const auto dense = [=](std::size_t rows) {
    Matrix matrix = randomMatrix(rows, width, rows);
    if (!nonFinite) return matrix;
    // Row 0 is what careless padding reads, and a row's first cell follows the row before it.
    std::ranges::fill(matrix.row(0), kNan);
    matrix(rows / 2, 0) = kInf;
    matrix(rows - 1, width - 1) = -kInf;
    return matrix;
  };
  const auto sparse = [=] {
    CompressedRows matrix = pattern.make();
    // A row's last entry lies in the first tile of the next row.
    for (std::size_t i = 3; nonFinite && i < pattern.lengths.size(); i += 3) {
      matrix.values[matrix.offsets[i] - 1] = i % 2 == 0 ? kNan : kInf;
    }
    return matrix;
  };
  addProductCase(cases, formatted("SpMM, {}, width {}", name, width),
                 [=](const Backend& backend, const ProductSetup& setup) {
                   compareSpmm(multiplierOf(backend), reference::multiplier(), sparse().view(),
                               dense(pattern.columns), setup);
                 });
  addProductCase(cases, formatted("SDDMM, {}, width {}", name, width),
                 [=](const Backend& backend, const ProductSetup& setup) {
                   compareSddmm(multiplierOf(backend), reference::multiplier(), sparse().view(),
                                dense(pattern.lengths.size()), dense(pattern.columns), setup);
                 });
}

void addSpgemm(std::vector<Case>& cases, const std::string& name, const Pattern& left,
               const Pattern& right,
               const std::function<void(CompressedRows&, CompressedRows&)>& edit = {}) {
  addProductCase(cases, "SpGEMM, " + name, [=](const Backend& backend, const ProductSetup& setup) {
    CompressedRows a = left.make();
    CompressedRows b = right.make();
    if (edit) edit(a, b);
    compareSpgemm(multiplierOf(backend), reference::multiplier(), a.view(), b.view(), setup);
  });
}

using EditMasked = std::function<void(CompressedRows& mask, CompressedRows& x, CompressedRows& y)>;

/// The mask's rows have `maskLengths` in turn.
void addMasked(std::vector<Case>& cases, const std::string& name, const Lengths& maskLengths,
               const Pattern& left, const Pattern& right, const EditMasked& edit = {}) {
  const Pattern pattern{cycled(maskLengths, left.lengths.size()), right.lengths.size()};
  addProductCase(cases, "Masked SpGEMM, " + name,
                 [=](const Backend& backend, const ProductSetup& setup) {
                   CompressedRows mask = pattern.make();
                   CompressedRows x = left.make();
                   CompressedRows y = right.make();
                   if (edit) edit(mask, x, y);
                   compareMasked(multiplierOf(backend), reference::multiplier(), mask.view(),
                                 x.view(), y.view(), setup);
                 });
}

enum class Form { Plain, Transposed, OwnGram };

/// A is `rows` × `columns`, before any transposing.
void addDense(std::vector<Case>& cases, std::size_t rows, std::size_t columns, Form form,
              std::size_t width, bool nonFinite = false) {
  const bool transposed = form != Form::Plain;
  const std::string name = formatted(
      "{}, {} × {}{} times {}{}", nameOf(denseSizes(rows, columns, transposed, width).kernel), rows,
      columns, transposed ? " transposed" : "",
      form == Form::OwnGram ? "itself" : formatted("width {}", width), nonFinite ? ", NaN" : "");
  addProductCase(cases, name, [=](const Backend& backend, const ProductSetup& setup) {
    Matrix a = randomMatrix(rows, columns, 1);
    Matrix b = randomMatrix(transposed ? rows : columns, width, 2);
    if (nonFinite) {
      a(1, 0) = kNan;
      a(rows - 1, columns - 1) = kInf;
      b(0, 0) = -kInf;
    }
    compareDense(multiplierOf(backend), reference::multiplier(), a, transposed,
                 form == Form::OwnGram ? a : b, setup);
  });
}

void addSparseByDense(std::vector<Case>& cases) {
  for (const std::size_t width : {1, 2, 3, 4, 7, 8, 12, 17, 24, 32, 33, 64, 100, 131}) {
    addSpmmAndSddmm(cases, "awkward rows", awkwardRows(), width);
  }
  for (const std::size_t width : {1, 5, 32}) {
    addSpmmAndSddmm(cases, "NaN and Inf", awkwardRows(), width, true);
  }
  addSpmmAndSddmm(cases, "short rows", {cycled({1, 0, 3, 2, 0, 0, 1}, 900), 50}, 6);
  addSpmmAndSddmm(cases, "one huge row", {{2, 0, 40'001, 1}, 45'000}, 3);
  addSpmmAndSddmm(cases, "no entries", {Lengths(70, 0), 9}, 5);
  addSpmmAndSddmm(cases, "no rows", {{}, 9}, 5);
  addSpmmAndSddmm(cases, "no columns", {{0, 0}, 0}, 5);
  addSpmmAndSddmm(cases, "awkward rows", awkwardRows(), 0);
}

void addSparseBySparse(std::vector<Case>& cases) {
  const Pattern mixed{cycled({3, 0, 1, 9, 2, 40}, 600), 5000};
  addSpgemm(cases, "awkward rows", awkwardRows(), mixed);
  addSpgemm(cases, "a nearly dense result", awkwardRows(), {cycled({20, 5}, 600), 67});
  addSpgemm(cases, "short rows", {cycled({1, 2, 0}, 500), 600}, mixed);
  addSpgemm(cases, "one huge row", {{1, 3, 0, 2}, 3}, {{2, 20'000, 700}, 300'000});
  addSpgemm(cases, "four billion columns", {{5, 30, 1}, 40}, {cycled({9, 2}, 40), 0xffffffff},
            [](CompressedRows&, CompressedRows& b) {
              for (std::size_t k = 1; k < b.offsets.size(); ++k) {
                b.indices[b.offsets[k] - 1] = 0xfffffffe;
              }
            });
  addSpgemm(cases, "NaN and Inf", {cycled({4, 1, 0, 11}, 60), 600}, mixed,
            [](CompressedRows& a, CompressedRows& b) {
              a.values[0] = kNan;
              a.values[9] = kInf;
              for (std::size_t e = 0; e < b.values.size(); e += 97) b.values[e] = -kInf;
            });
  addSpgemm(cases, "sums that cancel", {{2}, 2}, {{3, 3}, 3},
            [](CompressedRows& a, CompressedRows& b) {
              a.values = {1, -1};
              b.values = {1, 2, 0, 1, 5, 0};
            });
  addSpgemm(cases, "no entries on the left", {Lengths(5, 0), 600}, mixed);
  addSpgemm(cases, "no entries on the right", awkwardRows(), {Lengths(600, 0), 8});
  addSpgemm(cases, "no rows", {{}, 600}, mixed);
  addSpgemm(cases, "no inner length", {{0, 0}, 0}, {{}, 4});
}

void addMaskedSparseBySparse(std::vector<Case>& cases) {
  const Pattern mixed{cycled({3, 0, 1, 9, 2, 40, 8, 16, 17, 300}, 60), 600};
  addMasked(cases, "awkward rows", {60, 0, 7, 31}, awkwardRows(), mixed);
  addMasked(cases, "short rows", {1, 0, 2}, {cycled({1, 2, 0, 3}, 900), 5},
            {cycled({2, 0, 1}, 700), 5});
  addMasked(cases, "one huge row", {4, 4, 0}, {{2, 20'000, 3, 0, 900}, 30'000},
            {{700, 0, 9001, 1}, 30'000});
  addMasked(cases, "one huge row of the mask", {1, 7001}, {{2, 30, 3}, 40},
            {cycled({1, 3, 0}, 7001), 40});
  addMasked(cases, "four billion columns", {9}, {cycled({5, 30, 1}, 12), 0xffffffff},
            {cycled({9, 2, 200}, 20), 0xffffffff},
            [](CompressedRows&, CompressedRows& x, CompressedRows& y) {
              for (CompressedRows* matrix : {&x, &y}) {
                for (std::size_t k = 1; k < matrix->offsets.size(); k += 2) {
                  matrix->indices[matrix->offsets[k - 1]] = 0;
                  matrix->indices[matrix->offsets[k] - 1] = 0xfffffffe;
                }
              }
            });
  addMasked(cases, "NaN and Inf", {60, 9}, awkwardRows(), mixed,
            [](CompressedRows& mask, CompressedRows& x, CompressedRows& y) {
              for (std::size_t e = 0; e < mask.values.size(); e += 7) {
                mask.values[e] = e % 2 == 0 ? kInf : kNan;
              }
              x.values[0] = kNan;
              for (std::size_t e = 9; e < x.values.size(); e += 397) x.values[e] = kInf;
              for (std::size_t e = 0; e < y.values.size(); e += 197) y.values[e] = -kInf;
            });
  // Infinity times a sum that cancels is NaN, and times no sum at all is 0.
  addMasked(cases, "sums that cancel", {3}, {{2}, 2}, {{2, 0, 2}, 2},
            [](CompressedRows& mask, CompressedRows& x, CompressedRows& y) {
              mask.values = {kInf, kInf, -2};
              x.values = {1, -1};
              y.values = {3, 3, 5, 5};
            });
  addMasked(cases, "no entries in the mask", {0}, awkwardRows(), mixed);
  addMasked(cases, "no entries on the left", {5}, {Lengths(5, 0), 600}, mixed);
  addMasked(cases, "no entries on the right", {5}, awkwardRows(), {Lengths(8, 0), 600});
  addMasked(cases, "no rows", {0}, {{}, 600}, mixed);
  addMasked(cases, "no columns", {0}, awkwardRows(), {{}, 600});
  addMasked(cases, "no inner length", {2}, {{0, 0}, 0}, {{0, 0, 0}, 0});
  addProductCase(cases, "Masked SpGEMM, a skewed graph with itself",
                 [](const Backend& backend, const ProductSetup& setup) {
                   const TensorPtr graph = randomTensor({400, 400}, 3000, Spread::Skewed, 1);
                   const SparseView a{400, graph->sliceOffsets(), graph->indices(1),
                                      graph->values()};
                   compareMasked(multiplierOf(backend), reference::multiplier(), a, a, a, setup);
                 });
}

void addDenseByDense(std::vector<Case>& cases) {
  for (const std::size_t width : {1, 3, 8, 16, 21, 32, 64}) {
    addDense(cases, 301, width, Form::Plain, width);
    addDense(cases, 301, width, Form::OwnGram, width);
    addDense(cases, 133, 65 - width, Form::Transposed, width);
    addDense(cases, 37, 65 - width, Form::Plain, width);
    addDense(cases, 67, 259, Form::Plain, width);
  }
  addDense(cases, 3, 5003, Form::Plain, 5);
  addDense(cases, 9001, 4, Form::Plain, 4);
  addDense(cases, 9001, 4, Form::OwnGram, 4);
  addDense(cases, 1, 1, Form::Plain, 1);
  addDense(cases, 131, 70, Form::OwnGram, 70);
  for (const Form form : {Form::Plain, Form::Transposed}) {
    addDense(cases, 130, 67, form, 97, true);
    addDense(cases, 130, 67, form, 7, true);
    addDense(cases, 130, 5, form, 7, true);
    addDense(cases, 0, 5, form, 3);
    addDense(cases, 5, 0, form, 3);
    addDense(cases, 5, 3, form, 0);
    addDense(cases, 70, 0, form, 70);
  }
}

}  // namespace

void addProductCase(std::vector<Case>& cases, const std::string& name,
                    const std::function<void(const Backend&, const ProductSetup&)>& check) {
  for (const Precision precision : {Precision::Float64, Precision::Float32}) {
    cases.push_back({name + (precision == Precision::Float64 ? ", FP64" : ", FP32"),
                     [=](const Backend& backend) { check(backend, {precision}); }});
  }
}

std::vector<Case> kernelCases() {
  std::vector<Case> cases;
  addSparseByDense(cases);
  addSparseBySparse(cases);
  addMaskedSparseBySparse(cases);
  addDenseByDense(cases);
  return cases;
}

}  // namespace fibra::conformance
