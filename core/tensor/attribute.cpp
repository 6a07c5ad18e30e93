#include "fibra/tensor/attribute.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {

bool Attribute::isKnown(Index label) const { return !std::isnan(rank(label)); }

std::string Attribute::text(Index label) const {
  if (!isKnown(label)) return {};
  return isNumber() ? formatted("{:.15g}", numbers[label]) : levels[codes[label]];
}

double Attribute::rank(Index label) const {
  if (isNumber()) return numbers[label];
  return codes[label] == kNoIndex ? NAN : static_cast<double>(codes[label]);
}

Attribute attributeAlong(const Attribute& attribute, const std::vector<Index>& places) {
  Attribute moved{attribute.name, attribute.levels};
  for (const Index place : places) {
    if (attribute.isNumber()) {
      moved.numbers.push_back(place == kNoIndex ? NAN : attribute.numbers[place]);
    } else {
      moved.codes.push_back(place == kNoIndex ? kNoIndex : attribute.codes[place]);
    }
  }
  return moved;
}

Attribute asCategory(const Attribute& attribute) {
  if (!attribute.isNumber()) return attribute;
  std::vector<double> values = attribute.numbers;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  Attribute category{attribute.name};
  for (const double value : values) category.levels.push_back(formatted("{:.15g}", value));
  for (const double value : attribute.numbers) {
    const auto level = static_cast<Index>(std::ranges::lower_bound(values, value) - values.begin());
    category.codes.push_back(std::isnan(value) ? kNoIndex : level);
  }
  return category;
}

AttributePtr findAttribute(const AttributeList& list, const std::string& name) {
  AttributePtr alike;
  for (const AttributePtr& each : list) {
    if (each->name == name) return each;
    if (lowerCase(each->name) == lowerCase(name)) alike = each;
  }
  return alike;
}

void addAttributes(AttributeList& list, const AttributeList& more) {
  for (const AttributePtr& added : more) {
    const auto known = std::ranges::find(list, added->name, &Attribute::name);
    (known != list.end() ? *known : list.emplace_back()) = added;
  }
}

}  // namespace fibra
