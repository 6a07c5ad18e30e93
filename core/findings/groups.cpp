#include "fibra/findings/groups.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

Attribute withUsedLevels(Attribute category) {
  std::vector<Index> places(category.levels.size(), kNoIndex);
  for (const Index code : category.codes) {
    if (code != kNoIndex) places[code] = 0;
  }
  std::vector<std::string> used;
  for (std::size_t level = 0; level < places.size(); ++level) {
    if (places[level] == kNoIndex) continue;
    places[level] = static_cast<Index>(used.size());
    used.push_back(std::move(category.levels[level]));
  }
  for (Index& code : category.codes) code = code == kNoIndex ? code : places[code];
  category.levels = std::move(used);
  return category;
}

bool hasThreeValues(std::span<const double> numbers) {
  std::vector<double> seen;
  return std::ranges::any_of(numbers, [&](double number) {
    if (!std::isnan(number) && std::ranges::count(seen, number) == 0) seen.push_back(number);
    return seen.size() > 2;
  });
}

/// After the groups whose means are nearer to the highest than to the lowest, if they are few.
std::string nameAfter(const Attribute& attribute, const Grouping::Component& component) {
  if (attribute.isNumber())
    return (component.test.statistic > 0 ? "high " : "low ") + attribute.name;
  const auto [low, high] = std::ranges::minmax(component.means);
  std::vector<std::string> leaders;
  for (std::size_t g = 0; g < component.means.size(); ++g) {
    const std::string& level = attribute.levels[g];
    const bool speaks = level.find_first_not_of("0123456789.-") != std::string::npos;
    if (2 * component.means[g] > low + high)
      leaders.push_back(speaks ? level : attribute.name + ' ' + level);
  }
  return leaders.size() == 1   ? leaders[0]
         : leaders.size() == 2 ? leaders[0] + " and " + leaders[1]
                               : "";
}

Datum numberOrNothing(double value) { return std::isnan(value) ? Datum() : Datum(value); }
Datum textOrNothing(const std::string& text) { return text.empty() ? Datum() : Datum(text); }

}  // namespace

Grouping groupScores(const Scores& scores, const Attribute& attribute, const Job& job) {
  const bool trend = hasThreeValues(attribute.numbers);
  Grouping grouping{trend ? attribute : withUsedLevels(asCategory(attribute))};
  const Attribute& by = grouping.attribute;
  std::vector<Index> groups;
  std::vector<double> numbers;
  std::vector<double> sizes(by.levels.size());
  for (Index label = 0; label < scores.rows(); ++label) {
    if (!by.isKnown(label)) continue;
    grouping.known.push_back(label);
    if (trend) {
      numbers.push_back(by.numbers[label]);
    } else {
      ++sizes[groups.emplace_back(by.codes[label])];
    }
  }
  if (!trend && sizes.size() < 2)
    throw Error(formatted(
        "\"{}\" has fewer than two values among these labels, so there is nothing to compare.",
        by.name));
  if (!trend && sizes.size() == groups.size())
    throw Error(formatted("Each label has a \"{}\" of its own, so there are no groups to compare.",
                          by.name));
  grouping.test = trend ? "Spearman" : sizes.size() == 2 ? "Mann-Whitney" : "Kruskal-Wallis";

  const std::vector<double> ranks = ranksOf(numbers);
  grouping.components.resize(scores.columns());
  std::vector<double> p(scores.columns());
  parallelFor(scores.columns(), [&](std::size_t r) {
    job.throwIfStopped();
    Grouping::Component& component = grouping.components[r];
    std::vector<double> values(grouping.known.size());
    std::ranges::transform(grouping.known, values.begin(),
                           [&](Index label) { return scores(label, r); });
    component.test = trend               ? spearman(values, ranks)
                     : sizes.size() == 2 ? mannWhitney(values, groups)
                                         : kruskalWallis(values, groups, sizes.size());
    p[r] = component.test.p;
    if (trend) return;
    component.means.resize(sizes.size());
    for (std::size_t k = 0; k < values.size(); ++k)
      component.means[groups[k]] += values[k] / sizes[groups[k]];
    component.top = by.levels[std::ranges::max_element(component.means) - component.means.begin()];
  });
  const std::vector<double> q = falseDiscoveryRates(p);
  for (std::size_t r = 0; r < q.size(); ++r) {
    grouping.components[r].q = q[r];
    if (q[r] < kSignificant) grouping.components[r].name = nameAfter(by, grouping.components[r]);
  }
  return grouping;
}

Table groupTable(const std::shared_ptr<const Grouping>& grouping) {
  using Type = Column::Type;
  const auto of = [grouping](auto read) {
    return [grouping, read](std::size_t row) { return read(grouping->components[row]); };
  };
  Table table{grouping->components.size()};
  table.add({"component", "Component", Type::Count,
             [](std::size_t row) { return static_cast<double>(row + 1); }});
  table.add(
      {"test", "Test", Type::Word, [grouping](std::size_t /*row*/) { return grouping->test; }});
  table.add({"statistic", "Statistic", Type::Real,
             of([](const auto& each) { return numberOrNothing(each.test.statistic); })});
  table.add(
      {"p", "p", Type::Real, of([](const auto& each) { return numberOrNothing(each.test.p); })});
  table.add({"q", "q", Type::Real, of([](const auto& each) { return numberOrNothing(each.q); })});
  table.add({"top", "Highest", Type::Label,
             of([](const auto& each) { return textOrNothing(each.top); })});
  table.add({"name", "Proposed name", Type::Label,
             of([](const auto& each) { return textOrNothing(each.name); })});
  table.caption =
      formatted("The scores of {} by {}. q is p adjusted for testing every component.",
                formatCount(grouping->known.size(), "label", "labels"), grouping->attribute.name);
  return table;
}

}  // namespace fibra
