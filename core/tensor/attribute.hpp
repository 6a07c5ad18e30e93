#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fibra/tensor/mode.hpp"

namespace fibra {

/// What is known of each label of a mode, such as a pupil's class: a category or a number.
struct Attribute {
  std::string name;
  std::vector<std::string> levels{};  ///< Of a category, in their order.
  std::vector<Index> codes{};         ///< By label: its level, or `kNoIndex` if that is unknown.
  std::vector<double> numbers{};      ///< In place of those. NaN is unknown.

  bool isNumber() const { return codes.empty(); }
  bool isKnown(Index label) const;
  /// Empty if it is unknown.
  std::string text(Index label) const;
  /// Its number or its level's place, to sort by. NaN if it is unknown.
  double rank(Index label) const;
};

using AttributePtr = std::shared_ptr<const Attribute>;
using AttributeList = std::vector<AttributePtr>;
/// For each mode. Empty if none has any.
using ModeAttributes = std::vector<AttributeList>;

/// For other labels, whose places among its own are given. `kNoIndex` is a label that it lacks.
Attribute attributeAlong(const Attribute& attribute, const std::vector<Index>& places);
/// A number's distinct values become its levels.
Attribute asCategory(const Attribute& attribute);

/// By its name, in any letter case. Null if there is none.
AttributePtr findAttribute(const AttributeList& list, const std::string& name);
/// Each takes the place of one with its name.
void addAttributes(AttributeList& list, const AttributeList& more);

}  // namespace fibra
