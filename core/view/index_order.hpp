#pragma once

#include <array>
#include <memory>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/attribute.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// The order in which an axis shows a mode's indices.
struct IndexOrder {
  std::vector<Index> indexAt;     ///< By position on the axis.
  std::vector<Index> positionOf;  ///< By index.
  std::string caption{};          ///< Follows the mode's name: ", by similarity".
};

/// Null stands for the natural order.
using OrderPtr = std::shared_ptr<const IndexOrder>;

/// An order is a table over all indices, which a longer mode would make too large.
inline constexpr Index kMaxOrderedLength = 1U << 25;

/// The indices with the most entries first; equals keep their natural order.
OrderPtr busiestFirst(const SparseTensor& tensor, std::size_t mode, const Job& job = {});

/// Orders for two modes that put indices with entries in the same places next to each other, so
/// that blocks show along the diagonal. Empty indices come last. Modes that index the same things,
/// as those of a graph do, get the same order.
std::array<OrderPtr, 2> similarTogether(const SparseTensor& tensor, std::size_t first,
                                        std::size_t second, const Job& job = {});

/// Those for which it is unknown come last.
OrderPtr orderByAttribute(const Attribute& attribute, Index length);

}  // namespace fibra
