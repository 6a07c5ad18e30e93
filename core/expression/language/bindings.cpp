#include "fibra/expression/language/bindings.hpp"

#include <algorithm>
#include <charconv>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/expression/language/node.hpp"
#include "fibra/tensor/alignment.hpp"

namespace fibra::expression {
namespace {

/// A part of ones, whose key is that of the shape and the positions.
Part onesAt(std::string name, const Shape& shape, std::vector<Buffer<Index>> indices) {
  Key key = 0;
  for (const Index length : shape) key = mixed(key, length);
  for (const Buffer<Index>& column : indices) {
    for (const Index index : column) key = mixed(key, index);
  }
  Coordinates entries;
  entries.values.assign(indices[0].size(), 1);
  entries.indices = std::move(indices);
  return {std::move(name),
          unlabelledModes(shape),
          nullptr,
          key,
          true,
          [shape, entries = std::move(entries)] {
            return std::make_shared<const SparseTensor>(unlabelledModes(shape), entries);
          }};
}

/// A mode without labels has its numbers from 1.
std::vector<Index> indicesOf(const Mode& mode, const std::string& label) {
  std::vector<Index> found;
  for (Index index = 0; mode.labels && index < mode.length; ++index) {
    if ((*mode.labels)[index] == label) found.push_back(index);
  }
  Index number = 0;
  std::from_chars(label.data(), label.data() + label.size(), number);
  if (!mode.labels && number >= 1 && number <= mode.length && std::to_string(number) == label)
    found.push_back(number - 1);
  return found;
}

}  // namespace

void Bindings::readAgain() {
  surveying_ = false;
  open_.clear();
}

const Bindings::Binding* Bindings::find(const std::string& name) const {
  const auto found = std::ranges::find(open_, name, &Binding::name);
  return found == open_.end() ? nullptr : &*found;
}

IndexVariables Bindings::close(const std::function<bool(const std::string&)>& isSummed) {
  IndexVariables variables;
  std::erase_if(open_, [&](const Binding& binding) {
    if (isSummed(binding.name)) variables.push_back(binding.variable);
    return isSummed(binding.name);
  });
  return variables;
}

Slot Bindings::bind(const Word& index, const Mode& mode, const std::string& operand) {
  if (index.quoted) return select(index, mode);
  const Binding* binding = find(index.text);
  if (binding == nullptr) {
    const Mode& all = joined_.try_emplace(index.place.begin, mode, operand).first->second.mode;
    binding =
        &open_.emplace_back(index.text, makeVariable(index.text, all.length), index.place.begin);
  }
  if (surveying_) join(joined_.at(binding->firstUse), index, mode, operand);
  const Mode& all = modeOf(*binding);
  if (surveying_ || !labelsDiffer(mode, all)) return {binding->variable};

  const IndexVariable own = makeVariable(index.text, mode.length);
  const std::vector<Index> matches = matchIndices(mode, all);
  std::vector<Buffer<Index>> ones{{matches.begin(), matches.end()}, {}};
  for (Index column = 0; column < mode.length; ++column) ones[1].push_back(column);
  return {own,
          onesAt("same_label", {all.length, mode.length}, std::move(ones)),
          {binding->variable, own},
          mode.length < all.length};
}

void Bindings::join(Joined& joined, const Word& index, const Mode& mode,
                    const std::string& operand) {
  const auto fail = [&](const std::string& problem) {
    throw ExpressionError(text_, index.place, problem);
  };
  if (labelsDiffer(joined.mode, mode)) {
    if (const auto failure = failureOf(
            [&] { checkLabels({joined.mode, joined.labelled}, {mode, operand}, warnings_); }))
      fail(*failure);
    joined.mode = unitedMode(joined.mode, mode);
    joined.reordered = true;
  } else if (joined.mode.length != mode.length && !joined.reordered) {
    fail(formatted("The lengths do not match: {} runs over {} in {}, but over {} in {}.",
                   index.text, formatCount(mode.length), operand, formatCount(joined.mode.length),
                   joined.first));
  }
  if (std::string& example = mode.labels ? joined.labelled : joined.unlabelled; example.empty())
    example = operand;
  if (joined.reordered && !joined.unlabelled.empty()) {
    fail(formatted("The index {} joins modes with different labels, and {} has none to match by.",
                   index.text, joined.unlabelled));
  }
  if (!joined.mode.labels) joined.mode.labels = mode.labels;
  if (joined.mode.name.empty()) joined.mode.name = mode.name;
}

Slot Bindings::select(const Word& label, const Mode& mode) const {
  const std::vector<Index> found = indicesOf(mode, label.text);
  if (found.size() != 1) {
    const std::string hint = !found.empty() || mode.length == 0 ? ""
                             : mode.labels
                                 ? formatted(" Its first is \"{}\".", mode.label(0))
                                 : formatted(" Its indices are \"1\" to \"{}\".", mode.length);
    throw ExpressionError(text_, label.place,
                          formatted("That mode has {} label \"{}\".{}",
                                    found.empty() ? "no" : "more than one", label.text, hint));
  }
  const IndexVariable own = makeVariable("label", mode.length);
  return {
      own, onesAt(formatted("is({})", spelled(label.text)), {mode.length}, {{found[0]}}), {own}};
}

}  // namespace fibra::expression
