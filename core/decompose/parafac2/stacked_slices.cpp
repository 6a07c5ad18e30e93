#include "fibra/decompose/parafac2/stacked_slices.hpp"

#include <numeric>

namespace fibra {

StackedSlices::StackedSlices(const SparseTensor& tensor, std::size_t slices, std::size_t varying,
                             double scale, const Job& job)
    : starts(tensor.length(slices) + 1) {
  Coordinates entries;
  Shape shape;
  for (const std::size_t n : {slices, varying, 3 - slices - varying}) {
    entries.indices.emplace_back(tensor.indices(n).begin(), tensor.indices(n).end());
    shape.push_back(tensor.length(n));
  }
  entries.values.assign(tensor.values().begin(), tensor.values().end());
  const SparseTensor sorted(unlabelledModes(shape), std::move(entries), job);
  const std::span ks = sorted.indices(0);
  const std::span is = sorted.indices(1);
  matrix = {shape[2],
            {},
            {sorted.indices(2).begin(), sorted.indices(2).end()},
            {sorted.values().begin(), sorted.values().end()}};
  for (std::size_t e = 0; e < ks.size(); ++e) {
    matrix.values[e] *= scale;
    if (e > 0 && ks[e] == ks[e - 1] && is[e] == is[e - 1]) continue;
    matrix.offsets.push_back(e);
    indices.push_back(is[e]);
    ++starts[ks[e] + 1];
  }
  matrix.offsets.push_back(ks.size());
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

}  // namespace fibra
