#include "fibra/prepare/joining.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/label_order.hpp"
#include "fibra/tensor/alignment.hpp"

namespace fibra::prepare {
namespace {

/// For each mode of `first`, that of `second`: by name if they have the same names, or else by
/// place.
std::vector<std::size_t> partnersOf(const Modes& first, const Modes& second) {
  std::vector<std::size_t> places(first.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<std::size_t> named;
  for (const Mode& mode : first)
    named.push_back(std::ranges::find(second, mode.name, &Mode::name) - second.begin());
  return std::ranges::is_permutation(named, places) ? named : places;
}

/// Labels that were in order on both sides stay so.
Mode orderedUnion(const Mode& first, const Mode& second) {
  const auto orderOf = [](const Mode& mode) {
    return table::orderLabels(
               std::vector<std::string_view>(mode.labels->begin(), mode.labels->end()))
        .sorted;
  };
  Mode united = unitedMode(first, second);
  if (!std::ranges::is_sorted(orderOf(first)) || !std::ranges::is_sorted(orderOf(second)))
    return united;
  auto labels = std::make_shared<std::vector<std::string>>();
  for (const Index index : orderOf(united)) labels->push_back(united.label(index));
  united.labels = std::move(labels);
  return united;
}

Mode joinedMode(const Mode& first, const Mode& second, std::size_t position, bool appends) {
  const std::string title = first.title(position);
  if (!first.labels || !second.labels) {
    if (appends && (first.labels || second.labels))
      throw Error(
          formatted("Only one of the two has labels in {}. Label both, or neither.", title));
    if (appends && first.length > UINT32_MAX - second.length)
      throw Error(title + " would be too long.");
    if (appends) return {first.length + second.length, first.name};
    if (first.length != second.length)
      throw Error(
          formatted("{} has the lengths {} and {}, and no labels on both sides to join them by.",
                    title, formatCount(first.length), formatCount(second.length)));
    return first.labels ? first : second;
  }
  const std::vector<Index> matches = matchIndices(second, first);
  const auto common = std::ranges::find_if(matches, [](Index index) { return index != kNoIndex; });
  if (appends && common != matches.end())
    throw Error(formatted("Both have the label \"{}\" in {}. Slice it from one, or stack the two.",
                          first.label(*common), title));
  if (!appends && common == matches.end())
    throw Error(formatted("The two have no label of {} in common.", title));
  return appends ? unitedMode(first, second) : orderedUnion(first, second);
}

}  // namespace

SparseTensor appended(const SparseTensor& first, const SparseTensor& second, std::size_t mode,
                      const Job& job) {
  if (first.order() != second.order())
    throw Error(formatted("One has {} modes, and the other {}.", first.order(), second.order()));
  const std::vector<std::size_t> partners = partnersOf(first.modes(), second.modes());
  Modes modes;
  for (std::size_t n = 0; n < first.order(); ++n)
    modes.push_back(joinedMode(first.modes()[n], second.modes()[partners[n]], n, n == mode));
  const bool unknown =
      first.absentUnknown() || second.absentUnknown() || (first.isFull() && second.isFull());

  Coordinates entries(modes.size());
  for (const bool isSecond : {false, true}) {
    const SparseTensor& given = isSecond ? second : first;
    const SparseTensor side = unknown ? withEveryCell(given) : given;
    for (std::size_t n = 0; n < modes.size(); ++n) {
      const std::size_t own = isSecond ? partners[n] : n;
      const std::vector<Index> places = side.modes()[own].labels
                                            ? matchIndices(side.modes()[own], modes[n])
                                            : std::vector<Index>();
      const Index offset = isSecond && n == mode ? first.length(n) : 0;
      for (const Index index : side.indices(own))
        entries.indices[n].push_back(places.empty() ? index + offset : places[index]);
      job.throwIfStopped();
    }
    entries.values.insert(entries.values.end(), side.values().begin(), side.values().end());
  }
  const SparseTensor joined(std::move(modes), std::move(entries), job);
  return joined.withAbsentUnknown(unknown && !joined.isFull());
}

SparseTensor asSlice(const SparseTensor& tensor, const std::string& mode, const std::string& label,
                     const Job& job) {
  if (tensor.order() == kMaxOrder)
    throw Error(formatted("A tensor can have at most {} modes.", kMaxOrder));
  Modes modes{
      {1, mode, std::make_shared<const std::vector<std::string>>(1, label), LabelKind::Category}};
  Coordinates entries(1);
  entries.indices[0].assign(tensor.entryCount(), 0);
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    modes.push_back(tensor.modes()[n]);
    entries.indices.emplace_back(tensor.indices(n).begin(), tensor.indices(n).end());
  }
  entries.values.assign(tensor.values().begin(), tensor.values().end());
  return SparseTensor(std::move(modes), std::move(entries), job)
      .withAbsentUnknown(tensor.absentUnknown());
}

}  // namespace fibra::prepare
