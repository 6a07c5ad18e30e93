#include "fibra/expression/planning/factors.hpp"

#include <algorithm>
#include <utility>

namespace fibra::expression {

NodePtr partOf(const Nodes& some, const IndexVariables& needed) {
  return sum(without(variablesOf(some), needed), product(some));
}

std::pair<NodePtr, NodePtr> halvesOf(const Nodes& factors, std::size_t subset,
                                     const IndexVariables& kept) {
  Nodes left;
  Nodes right;
  for (std::size_t n = 0; n < factors.size(); ++n)
    ((subset >> n) % 2 == 1 ? left : right).push_back(factors[n]);
  return {partOf(left, joined(kept, variablesOf(right))),
          partOf(right, joined(kept, variablesOf(left)))};
}

std::vector<Nodes> groupsOf(const Nodes& factors, const IndexVariables& ignored) {
  std::vector<Nodes> groups;
  for (const NodePtr& factor : factors) groups.push_back({factor});
  for (std::size_t n = 0; n < groups.size(); ++n) {
    for (std::size_t m = n + 1; m < groups.size(); ++m) {
      const IndexVariables a = variablesOf(groups[n]);
      const IndexVariables b = variablesOf(groups[m]);
      const IndexVariables both = common(a, b);
      const bool nested = covers(both, common(a, ignored)) || covers(both, common(b, ignored));
      if (covers(ignored, both) && !nested) continue;
      groups[n].insert(groups[n].end(), groups[m].begin(), groups[m].end());
      groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(m));
      m = n;
    }
  }
  return groups;
}

NodePtr pairOf(const Nodes& factors, std::size_t n, std::size_t m, const IndexVariables& kept) {
  IndexVariables needed = joined(factors[n]->free, factors[m]->free);
  std::erase_if(needed, [&](const IndexVariable& variable) {
    for (std::size_t other = 0; other < factors.size(); ++other) {
      if (other != n && other != m && holds(factors[other]->free, variable)) return false;
    }
    return !holds(kept, variable);
  });
  return partOf({factors[n], factors[m]}, needed);
}

NodePtr separated(const NodePtr& node) {
  if (node->isTensor() || node->op == Op::Number) return node;
  Nodes parts;
  if (node->op != Op::Sum) {
    for (const NodePtr& child : node->children) parts.push_back(separated(child));
    return parts == node->children ? node : withChildren(*node, parts);
  }
  auto [summed, rest] = contractionOf(node);
  while (!rest.empty()) {
    Nodes group{rest.front()};
    rest.erase(rest.begin());
    for (std::size_t n = 0; n < rest.size(); ++n) {
      if (common(common(summed, variablesOf(group)), rest[n]->free).empty()) continue;
      group.push_back(rest[n]);
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(std::exchange(n, SIZE_MAX)));
    }
    const IndexVariables own = common(summed, variablesOf(group));
    if (parts.empty() && rest.empty()) return node;
    parts.push_back(own.empty() ? separated(group[0]) : sum(own, product(group)));
  }
  return product(parts);
}

}  // namespace fibra::expression
