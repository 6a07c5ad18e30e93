#include "fibra/view/index_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/view/dominance.hpp"
#include "fibra/view/pattern.hpp"

namespace fibra {

OrderPtr orderByAttribute(const Attribute& attribute, Index length) {
  const auto key = [&](Index i) { return attribute.isKnown(i) ? attribute.rank(i) : HUGE_VAL; };
  return orderBy(length, ", by " + attribute.name,
                 [&](Index a, Index b) { return key(a) < key(b); });
}

OrderPtr orderByComponent(const CpModel& model, std::size_t mode, const Job& job) {
  const Dominance dominance(model, {mode}, {}, job);
  const Matrix& factor = model.factors[mode];
  std::vector<Index> groups(factor.rows());
  for (Index i = 0; i < groups.size(); ++i) groups[i] = dominance.at({&i, 1}).component;
  const auto key = [&](Index i) {
    return std::pair(groups[i], groups[i] == Dominant::kNone ? 0 : -std::abs(factor(i, groups[i])));
  };
  const auto order = orderBy(model.modes[mode].length, ", by component",
                             [&](Index a, Index b) { return key(a) < key(b); });
  order->groups = std::move(groups);
  return order;
}

std::size_t partnerOf(const Shape& shape, std::size_t mode) {
  std::size_t partner = mode == 0 ? 1 : 0;
  const auto key = [&](std::size_t n) { return std::pair(shape[n] == shape[mode], shape[n]); };
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (n != mode && key(n) > key(partner)) partner = n;
  }
  return partner;
}

OrderPtr busiestFirst(const SparseTensor& tensor, std::size_t mode, const Job& job) {
  const Index length = tensor.length(mode);
  const std::vector<Tally> tallies = marginalOf(tensor, mode, Bins::whole(length, length), job);

  // In dense data all are equally busy, and the totals decide.
  const auto key = [&](Index i) {
    return std::pair(tallies[i].entries, std::isnan(tallies[i].sum) ? 0 : std::abs(tallies[i].sum));
  };
  return orderBy(length, kBusiestFirst, [&](Index a, Index b) { return key(a) > key(b); });
}

}  // namespace fibra
