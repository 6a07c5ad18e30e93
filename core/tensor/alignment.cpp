#include "fibra/tensor/alignment.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra {
namespace {

/// An array stays one while at least one cell in so many is its own.
constexpr std::uint64_t kMostFilling = 4;

void checkDistinct(const OwnedMode& side) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& label : *side.mode.labels) {
    if (seen.insert(label).second) continue;
    throw Error(formatted("{} has the label \"{}\" twice, so it cannot be matched by label.",
                          side.owner, label));
  }
}

/// `{owner} has "x"`, for a message.
std::string exampleOf(const OwnedMode& side) {
  return side.mode.length == 0 ? side.owner + " has none"
                               : formatted("{} has \"{}\"", side.owner, side.mode.label(0));
}

}  // namespace

void checkLabels(const OwnedMode& first, const OwnedMode& second,
                 std::vector<std::string>& warnings) {
  checkDistinct(first);
  checkDistinct(second);
  for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    const std::vector<Index> matches = matchIndices(own->mode, other->mode);
    const auto missing = static_cast<std::size_t>(std::ranges::count(matches, kNoIndex));
    if (missing == matches.size()) {
      throw Error(formatted("The modes are matched by label, and have none in common: {}, and {}.",
                            exampleOf(first), exampleOf(second)));
    }
    if (missing == 0) continue;
    const std::string note =
        formatted("{} lacks {} of {}, such as \"{}\". Its cells there count as absent.",
                  other->owner, formatCount(missing, "label", "labels"), own->owner,
                  own->mode.label(std::ranges::find(matches, kNoIndex) - matches.begin()));
    if (std::ranges::count(warnings, note) == 0) warnings.push_back(note);
  }
}

Mode unitedMode(const Mode& first, const Mode& second) {
  const std::vector<Index> matches = matchIndices(second, first);
  if (std::ranges::count(matches, kNoIndex) == 0) return first;
  auto labels = std::make_shared<std::vector<std::string>>(*first.labels);
  for (Index index = 0; index < second.length; ++index) {
    if (matches[index] == kNoIndex) labels->push_back((*second.labels)[index]);
  }
  return {static_cast<Index>(labels->size()), first.name, std::move(labels), first.kind,
          first.unit};
}

SparseTensor alongModes(const SparseTensor& tensor, const Modes& modes, const Job& job) {
  std::vector<std::vector<Index>> places(modes.size());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (labelsDiffer(tensor.modes()[n], modes[n]))
      places[n] = matchIndices(tensor.modes()[n], modes[n]);
  }
  if (std::ranges::all_of(places, &std::vector<Index>::empty)) return tensor;

  const StopScope stoppable(job.stop);
  const std::uint64_t cells = cellsOf(shapeOf(modes));
  const bool fills =
      tensor.isFull() && !tensor.absentUnknown() && cells / kMostFilling <= tensor.entryCount();
  Buffer<double> array(fills ? cells : 0, 0);
  Coordinates entries(modes.size());
  stoppableFor(tensor.entryCount(), [&](std::size_t e) {
    std::array<Index, kMaxOrder> position = tensor.position(e);
    std::uint64_t cell = 0;
    for (std::size_t n = 0; n < modes.size(); ++n) {
      if (!places[n].empty()) position[n] = places[n][position[n]];
      if (position[n] == kNoIndex) return;
      cell = cell * modes[n].length + position[n];
    }
    if (fills) {
      array[cell] = tensor.values()[e];
    } else {
      entries.add(position, tensor.values()[e]);
    }
  });
  if (fills) return SparseTensor::full(modes, std::move(array));
  return SparseTensor(modes, std::move(entries), job).withAbsentUnknown(tensor.absentUnknown());
}

Matrix rowsAlong(const Matrix& factor, const Mode& from, const Mode& to, Matrix rows) {
  const std::vector<Index> matches = matchIndices(to, from);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] != kNoIndex) std::ranges::copy(factor.row(matches[i]), rows.row(i).begin());
  }
  return rows;
}

}  // namespace fibra
