#include "fibra/view/index_order.hpp"

#include <algorithm>
#include <numeric>

#include <cmath>
#include "fibra/view/pattern.hpp"

namespace fibra {
namespace {

template <class Before>
OrderPtr orderBy(Index length, std::string caption, Before before) {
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

}  // namespace

OrderPtr orderByAttribute(const Attribute& attribute, Index length) {
  const auto key = [&](Index i) { return attribute.isKnown(i) ? attribute.rank(i) : HUGE_VAL; };
  return orderBy(length, ", by " + attribute.name,
                 [&](Index a, Index b) { return key(a) < key(b); });
}

OrderPtr busiestFirst(const SparseTensor& tensor, std::size_t mode, const Job& job) {
  const Index length = tensor.length(mode);
  const std::vector<Tally> tallies = marginalOf(tensor, mode, Bins::whole(length, length), job);

  // In dense data all are equally busy, and the totals decide.
  const auto key = [&](Index i) {
    return std::pair(tallies[i].entries, std::isnan(tallies[i].sum) ? 0 : std::abs(tallies[i].sum));
  };
  return orderBy(length, ", busiest first", [&](Index a, Index b) { return key(a) > key(b); });
}

}  // namespace fibra
