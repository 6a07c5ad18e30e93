#include "fibra/multiply/outline.hpp"

#include <algorithm>
#include <tuple>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra {
namespace {

void checkOrders(const Shape& a, const Shape& b, const MultiplyOptions& options) {
  if (b.size() > 2) {
    throw Error(formatted(
        "B must be a matrix or a vector, and has {} modes ({}). A tensor comes first, as A.",
        b.size(), formatShape(b)));
  }
  if (options.transposeA && a.size() > 2) {
    throw Error(
        formatted("A has {} modes, so it has no transpose. Choose the mode to multiply "
                  "along instead.",
                  a.size()));
  }
  if (options.transposeA && options.mode) {
    throw Error("Either transpose A or choose a mode to multiply along, but not both.");
  }
  if (options.mode >= a.size()) {
    throw Error(formatted("There is no mode {}: A ({}) has {}.", *options.mode + 1, formatShape(a),
                          formatCount(a.size(), "mode", "modes")));
  }
}

/// "Aᵀ (3 × 5) has 5 columns"
std::string summedSide(std::string name, Shape shape, std::size_t summed, bool transposed) {
  const Index length = shape[summed];
  if (shape.size() == 1) return formatted("{} is a vector of length {}", name, formatCount(length));
  if (shape.size() > 2) {
    return formatted("mode {} of {} ({}) has length {}", summed + 1, name, formatShape(shape),
                     formatCount(length));
  }
  if (transposed) {
    name += " transposed";
    std::ranges::reverse(shape);
    summed = 1 - summed;
  }
  return formatted(
      "{} ({}) has {}", name, formatShape(shape),
      summed == 0 ? formatCount(length, "row", "rows") : formatCount(length, "column", "columns"));
}

/// A change of the options that would make the shapes match.
std::string remedy(const Shape& a, const Shape& b, const ProductOutline& outline,
                   const MultiplyOptions& options) {
  const auto toggle = [](const char* name, bool transposed) {
    return formatted(" They would match with {} {}transposed.", name, transposed ? "not " : "");
  };
  const auto match = std::ranges::find(a, b[outline.summedOfB]);
  if (match != a.end()) {
    if (a.size() == 2 && !options.mode) return toggle("A", options.transposeA);
    return formatted(" They would match along mode {}.", match - a.begin() + 1);
  }
  const bool otherSideFits = b.size() == 2 && b[1 - outline.summedOfB] == a[outline.summedOfA];
  return otherSideFits ? toggle("B", options.transposeB) : "";
}

/// The rows of A as a matrix. Of a sparse tensor only those with entries count, and it has at least
/// so many.
std::uint64_t leastRows(const OperandSize& a, std::size_t summed) {
  if (a.shape.size() <= 2) return a.shape.size() == 1 ? 1 : a.shape[1 - summed];
  return a.entries == 0 ? 0 : (a.entries - 1) / a.shape[summed] + 1;
}

/// What `Unfolding` allocates, at most.
std::uint64_t unfoldingBytes(const OperandSize& operand, std::size_t mode, bool skipsEmptyRows) {
  const Shape& shape = operand.shape;
  const bool inOrder = mode + 1 == shape.size();
  if (operand.dense()) return inOrder ? 0 : saturatedProduct(operand.entries, sizeof(double));
  const std::uint64_t entryBytes = sizeof(double) + shape.size() * sizeof(Index);
  const std::uint64_t copies = (inOrder ? 0 : 1) + (skipsEmptyRows ? 1 : 0);
  const std::uint64_t rows =
      skipsEmptyRows ? 0 : std::uint64_t{shape[0]} + (inOrder ? 0 : shape[1]);
  return copies * operand.entries * entryBytes + rows * sizeof(std::uint64_t);
}

std::uint64_t operandBytes(const OperandSize& a, const OperandSize& b, bool transposeA,
                           const ProductOutline& outline) {
  const bool bothSparse = !a.dense() && !b.dense();
  const bool turned = a.dense() && !b.dense();
  const std::uint64_t left =
      transposeA && a.dense() && b.dense()
          ? 0
          : unfoldingBytes(a, outline.summedOfA,
                           a.shape.size() != 2 || (bothSparse && a.hypersparse()));
  const std::uint64_t right =
      b.shape.size() == 1 ? b.entries * (sizeof(double) + 2 * sizeof(Index))
                          : unfoldingBytes(b, turned ? outline.summedOfB : 1 - outline.summedOfB,
                                           bothSparse && b.hypersparse());
  // Each is capped, so that their sum cannot wrap.
  constexpr std::uint64_t kMost = std::uint64_t{1} << 56;
  return std::min(left, kMost) + std::min(right, kMost) +
         (turned ? std::min(a.entries, kMost) * sizeof(double) : 0);
}

const char* reasonFor(Kernel kernel) {
  switch (kernel) {
    case Kernel::Tsm2:
      return "a large dense matrix times a thin one";
    case Kernel::Tsm2L:
      return "a narrow dense matrix times a tiny one";
    case Kernel::Gram:
      return "a narrow dense matrix, transposed, times another";
    default:
      return "dense times dense, and neither is narrow";
  }
}

void chooseKernel(const OperandSize& a, const OperandSize& b, bool transposeA,
                  ProductOutline& outline) {
  const bool isTensor = a.shape.size() > 2;
  const std::uint64_t rows = leastRows(a, outline.summedOfA);
  const std::uint64_t inner = a.shape[outline.summedOfA];
  const std::uint64_t columns = b.shape.size() == 2 ? b.shape[1 - outline.summedOfB] : 1;
  if (a.dense() && b.dense()) {
    outline.sizes = transposeA ? denseSizes(inner, rows, true, columns)
                               : denseSizes(rows, inner, false, columns);
    outline.reason = reasonFor(outline.sizes.kernel);
  } else if (b.dense()) {
    outline.sizes = {Kernel::Spmm, rows, inner, columns, a.entries};
    outline.reason = "sparse times dense";
  } else if (a.dense()) {
    outline.sizes = {Kernel::Spmm, columns, inner, rows, b.entries};
    outline.reason = "dense times sparse, as the transpose of sparse times dense";
  } else {
    outline.sizes = {Kernel::Spgemm,
                     a.hypersparse() ? std::min(rows, a.entries) : rows,
                     b.hypersparse() ? std::min(inner, b.entries) : inner,
                     columns,
                     a.entries,
                     b.entries};
    outline.reason = "sparse times sparse";
  }
  outline.dense = a.dense() || (b.dense() && !isTensor);
  outline.kernel = nameOf(outline.sizes.kernel);
  if (isTensor) {
    outline.kernel = formatted("Tensor times {}, by {}", b.shape.size() == 2 ? "matrix" : "vector",
                               outline.kernel);
  }
}

}  // namespace

bool OperandSize::hypersparse() const { return std::ranges::max(shape) > 4 * entries + (1 << 16); }

std::pair<std::size_t, std::size_t> summedModes(const Shape& a, const Shape& b,
                                                const MultiplyOptions& options) {
  checkOrders(a, b, options);
  return {options.transposeA && a.size() == 2 ? 0 : options.mode.value_or(a.size() - 1),
          options.transposeB && b.size() == 2 ? 1 : 0};
}

ProductOutline outlineMultiply(const OperandSize& a, const OperandSize& b,
                               const MultiplyOptions& options) {
  const bool transposeA = options.transposeA && a.shape.size() == 2;
  const bool transposeB = options.transposeB && b.shape.size() == 2;
  ProductOutline outline;
  std::tie(outline.summedOfA, outline.summedOfB) = summedModes(a.shape, b.shape, options);
  if (a.shape[outline.summedOfA] != b.shape[outline.summedOfB]) {
    throw Error(formatted("The shapes do not match: {}, but {}.{}",
                          summedSide("A", a.shape, outline.summedOfA, transposeA),
                          summedSide("B", b.shape, outline.summedOfB, transposeB),
                          remedy(a.shape, b.shape, outline, options)));
  }
  chooseKernel(a, b, transposeA, outline);
  outline.operandBytes = operandBytes(a, b, transposeA, outline);

  outline.shape = a.shape;
  outline.shape.erase(outline.shape.begin() + static_cast<std::ptrdiff_t>(outline.summedOfA));
  // The product of two vectors is kept as a vector of one number.
  if (b.shape.size() == 2 || outline.shape.empty()) {
    outline.newMode = transposeA ? 1 : outline.summedOfA;
    outline.shape.insert(outline.shape.begin() + static_cast<std::ptrdiff_t>(*outline.newMode),
                         b.shape.size() == 2 ? b.shape[1 - outline.summedOfB] : 1);
  }
  outline.rearranged = (a.dense() && !b.dense()) || (!a.dense() && a.shape.size() > 2) ||
                       (outline.newMode && *outline.newMode + 1 < outline.shape.size());
  return outline;
}

ProductOutline outlineSddmm(const OperandSize& s, const OperandSize& x, const OperandSize& y) {
  if (s.shape.size() != 2) {
    throw Error(formatted("S must be a matrix, and has {} ({}).",
                          formatCount(s.shape.size(), "mode", "modes"), formatShape(s.shape)));
  }
  const auto widthOf = [&](const char* name, const Shape& shape, std::size_t side) -> Index {
    if (shape.size() > 2) {
      throw Error(formatted("{} must be a matrix or a vector, and has {} modes ({}).", name,
                            shape.size(), formatShape(shape)));
    }
    if (shape[0] != s.shape[side]) {
      throw Error(formatted("The shapes do not match: {}, but {}. {} needs a row for each.",
                            summedSide("S", s.shape, side, false),
                            summedSide(name, shape, 0, false), name));
    }
    return shape.size() == 2 ? shape[1] : 1;
  };
  const Index width = widthOf("X", x.shape, 0);
  if (widthOf("Y", y.shape, 1) != width) {
    throw Error(
        formatted("The shapes do not match: X ({}) and Y ({}) need the same number of "
                  "columns.",
                  formatShape(x.shape), formatShape(y.shape)));
  }
  return {.shape = s.shape,
          .sizes = {Kernel::Sddmm, s.shape[0], width, s.shape[1], s.entries},
          .kernel = std::string(nameOf(Kernel::Sddmm)),
          .reason = "dense times dense, at the entries of S",
          .dense = s.dense()};
}

}  // namespace fibra
