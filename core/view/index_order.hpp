#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/attribute.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// The order in which an axis shows a mode's indices.
struct IndexOrder {
  std::vector<Index> indexAt;     ///< By position on the axis.
  std::vector<Index> positionOf;  ///< By index.
  std::string caption{};          ///< Follows the mode's name: ", by similarity".
  /// By index, if the order has any: its community or component, or `kNoIndex`.
  std::vector<Index> groups{};
};

/// Null stands for the natural order.
using OrderPtr = std::shared_ptr<const IndexOrder>;

/// An order is a table over all indices, which a longer mode would make too large.
inline constexpr Index kMaxOrderedLength = 1U << 25;

template <class Before>
std::shared_ptr<IndexOrder> orderBy(Index length, std::string caption, Before before) {
  auto order = std::make_shared<IndexOrder>();
  order->caption = std::move(caption);
  order->indexAt.resize(length);
  std::iota(order->indexAt.begin(), order->indexAt.end(), Index{0});
  std::ranges::stable_sort(order->indexAt, before);
  order->positionOf.resize(length);
  for (Index position = 0; position < length; ++position)
    order->positionOf[order->indexAt[position]] = position;
  return order;
}

inline constexpr const char* kBusiestFirst = ", busiest first";

/// The indices with the most entries first; equals keep their natural order.
OrderPtr busiestFirst(const SparseTensor& tensor, std::size_t mode, const Job& job = {});

/// Orders for two modes that put indices with entries in the same places next to each other, so
/// that blocks show along the diagonal. Empty indices come last. Modes that index the same things,
/// as those of a graph do, get the same order.
std::array<OrderPtr, 2> similarTogether(const SparseTensor& tensor, std::size_t first,
                                        std::size_t second, const Job& job = {},
                                        double* modularity = nullptr);

/// Likewise, by reverse Cuthill–McKee, which brings the entries near the diagonal.
std::array<OrderPtr, 2> narrowestBand(const SparseTensor& tensor, std::size_t first,
                                      std::size_t second, const Job& job = {});

/// The mode that another is best ordered against: one of its length, or else the longest.
std::size_t partnerOf(const Shape& shape, std::size_t mode);

/// By the component that gives each slice the most, and then by falling loading.
OrderPtr orderByComponent(const CpModel& model, std::size_t mode, const Job& job = {});

/// Those for which it is unknown come last.
OrderPtr orderByAttribute(const Attribute& attribute, Index length);

}  // namespace fibra
