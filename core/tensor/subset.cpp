#include "fibra/tensor/subset.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "fibra/base/parallel.hpp"

namespace fibra {

Coordinates entriesWhere(const SparseTensor& tensor, const std::function<bool(std::size_t)>& keep) {
  Coordinates kept(tensor.order());
  stoppableFor(tensor.entryCount(), [&](std::size_t e) {
    if (!keep(e)) return;
    for (std::size_t n = 0; n < tensor.order(); ++n)
      kept.indices[n].push_back(tensor.indices(n)[e]);
    kept.values.push_back(tensor.values()[e]);
  });
  return kept;
}

TensorPtr keepEntries(const SparseTensor& tensor, const std::function<bool(std::size_t)>& keep) {
  return std::make_shared<const SparseTensor>(
      SparseTensor(tensor.modes(), entriesWhere(tensor, keep))
          .withAbsentUnknown(tensor.absentUnknown()));
}

bool labelsDiffer(const Mode& first, const Mode& second) {
  return first.labels && second.labels && first.labels != second.labels &&
         *first.labels != *second.labels;
}

std::vector<Index> matchIndices(const Mode& from, const Mode& in) {
  std::vector<Index> matches(from.length, kNoIndex);
  if (!labelsDiffer(from, in)) {
    std::iota(matches.begin(), matches.begin() + std::min(from.length, in.length), 0);
    return matches;
  }
  std::unordered_map<std::string_view, Index> places;
  for (Index index = 0; index < in.length; ++index) places.try_emplace((*in.labels)[index], index);
  for (Index index = 0; index < from.length; ++index) {
    if (const auto found = places.find((*from.labels)[index]); found != places.end())
      matches[index] = found->second;
  }
  return matches;
}

}  // namespace fibra
