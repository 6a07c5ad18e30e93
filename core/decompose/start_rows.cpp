#include "fibra/decompose/start_rows.hpp"

#include <algorithm>

#include "fibra/compute/synthetic.hpp"
#include "fibra/tensor/alignment.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {
namespace {

template <class Model>
std::shared_ptr<const Model> along(const std::shared_ptr<const Model>& start, const Modes& modes) {
  if (!start || start->order() != modes.size() ||
      std::ranges::equal(start->modes, modes, std::not_fn(labelsDiffer)))
    return start;
  auto matched = std::make_shared<Model>(*start);
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const Mode& own = start->modes[n];
    const auto isMissing = [](Index row) { return row == kNoIndex; };
    if (!labelsDiffer(own, modes[n]) || std::ranges::all_of(matchIndices(modes[n], own), isMissing))
      continue;
    const Matrix& factor = start->factors[n];
    Matrix rows = randomMatrix(modes[n].length, factor.columns(), n, 0);
    const double small = 1e-3 * statisticsOf(factor.values()).largestMagnitude();
    for (double& value : rows.values()) value *= small;
    matched->factors[n] = rowsAlong(factor, own, modes[n], std::move(rows));
    matched->modes[n] = modes[n];
  }
  return matched;
}

}  // namespace

CpPtr startAlong(const CpPtr& start, const Modes& modes) { return along(start, modes); }
TuckerPtr startAlong(const TuckerPtr& start, const Modes& modes) { return along(start, modes); }

}  // namespace fibra
