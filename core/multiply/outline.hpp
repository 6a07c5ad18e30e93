#pragma once

#include <optional>
#include <string>

#include "fibra/compute/multiplier.hpp"

/// What the shapes of its operands say about a product.
namespace fibra {

struct OperandSize {
  Shape shape;
  std::uint64_t entries = 0;

  bool dense() const { return fillsShape(shape, entries); }
  /// Whether offsets for all its rows or columns would far outweigh its entries.
  bool hypersparse() const;
};

struct MultiplyOptions {
  bool transposeA = false;
  bool transposeB = false;
  /// The mode of A, from 0, that B's rows run along and B's columns replace. Unset, the last.
  std::optional<std::size_t> mode{};
  ProductSetup setup{};
  /// If set, the holder for whom `setup.kept` keeps the product of two sparse matrices.
  const void* resultHolder = nullptr;
};

struct ProductOutline {
  Shape shape;         ///< Of the result.
  ProductSizes sizes;  ///< Of the matrix product. A tensor's fibres are counted at their least.
  std::string kernel;  ///< "Tensor times matrix, by SpMM"
  std::string reason;  ///< "sparse times dense"
  bool dense = false;  ///< Every cell of the result is stored.

  /// The kernel's result is copied once, into the order of the result's modes.
  bool rearranged = false;
  /// Main memory for the operands as the kernel takes them: transposed, unfolded, or with offsets.
  std::uint64_t operandBytes = 0;

  std::size_t summedOfA = 0;  ///< The modes that are summed over.
  std::size_t summedOfB = 0;
  /// The result has A's other modes, and B's columns at this place, unless B is a vector.
  std::optional<std::size_t> newMode{};
};

/// Of A and of B. Throws if the options do not suit their orders.
std::pair<std::size_t, std::size_t> summedModes(const Shape& a, const Shape& b,
                                                const MultiplyOptions& options);

/// These throw an `Error` that explains shapes that do not match.
ProductOutline outlineMultiply(const OperandSize& a, const OperandSize& b,
                               const MultiplyOptions& options);
ProductOutline outlineSddmm(const OperandSize& s, const OperandSize& x, const OperandSize& y);

}  // namespace fibra
