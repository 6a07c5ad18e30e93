#include "fibra/expression/planning/sketch.hpp"

#include <algorithm>

namespace fibra::expression {
namespace {

/// The cells that are hit, when `draws` fall on `cells` at random.
double cellsHit(double cells, double draws) {
  return cells > 0 ? std::min(draws, std::max(1.0, -cells * std::expm1(-draws / cells))) : 0;
}

/// Fills in the fibres, as if the modes were independent.
Sketch withFibres(Sketch sketch) {
  for (ModeSketch& mode : sketch.modes) mode.used = std::min(mode.used, sketch.entries);
  for (ModeSketch& mode : sketch.modes) {
    double others = 1;
    for (const ModeSketch& other : sketch.modes) others *= &other == &mode ? 1 : other.used;
    mode.fibres = cellsHit(others, sketch.entries);
  }
  return sketch;
}

}  // namespace

Sketch denseSketch(const IndexVariables& variables) {
  Sketch sketch{cellCount(variables), true};
  for (const IndexVariable& variable : variables) {
    const double length = variable->length;
    sketch.modes.push_back({length, sketch.entries / length});
  }
  return sketch;
}

Sketch withEntries(Sketch sketch, double entries) {
  sketch.entries = entries;
  return withFibres(std::move(sketch));
}

double distinct(Indexed tensor, const IndexVariables& some) {
  const auto& [sketch, variables] = tensor;
  const IndexVariables own = common(variables, some);
  if (own.size() == variables.size()) return sketch.entries;
  if (sketch.dense) return cellCount(own);
  if (own.size() == 1) return tensor.mode(own[0]).used;
  double cells = 1;
  double fibres = sketch.entries;
  for (std::size_t n = 0; n < variables.size(); ++n) {
    if (holds(own, variables[n])) {
      cells *= sketch.modes[n].used;
    } else {
      fibres = std::min(fibres, sketch.modes[n].fibres);
    }
  }
  return own.size() + 1 == variables.size() ? std::min(cells, fibres) : cellsHit(cells, fibres);
}

Sketch projection(Indexed tensor, const IndexVariables& kept) {
  const IndexVariables added = without(kept, tensor.variables);
  const bool allOwn = covers(kept, tensor.variables);
  Sketch sketch{distinct(tensor, kept) * cellCount(added),
                false,
                {},
                allOwn ? tensor.sketch.basis : Basis::Sketch,
                tensor.sketch.overlap};
  for (const IndexVariable& variable : kept) {
    const double length = variable->length;
    sketch.modes.push_back(holds(added, variable) ? ModeSketch{length} : tensor.mode(variable));
  }
  if (allOwn && added.empty()) return sketch;
  sketch = withFibres(std::move(sketch));
  for (const IndexVariable& variable : added)
    sketch.modes[placeOf(kept, variable)].fibres = sketch.entries / variable->length;
  return sketch;
}

Sketch unionOf(const Sketch& first, const Sketch& second, const IndexVariables& variables) {
  Sketch sketch = first.entries < second.entries ? second : first;
  sketch.dense = false;
  sketch.basis = Basis::Sketch;
  for (std::size_t n = 0; n < variables.size(); ++n) {
    sketch.modes[n].used =
        std::min<double>(variables[n]->length, first.modes[n].used + second.modes[n].used);
  }
  return withEntries(sketch, std::min(first.entries + second.entries, cellCount(variables)));
}

Joins::Match Joins::match(const ModeSketch& x, const ModeSketch& y) {
  if (!x.spread || !y.spread) {
    const double used = std::max({x.used, y.used, 1.0});
    return {1 / used, 0};
  }
  const auto [known, isNew] = matches_.try_emplace(std::minmax(x.spread, y.spread));
  if (!isNew) return known->second;
  const Shares& p = *x.spread;
  const Shares& q = *y.spread;
  Match match;
  for (std::size_t m = 0, n = 0; m < p.indices.size() && n < q.indices.size();) {
    const Index left = p.indices[m];
    const Index right = q.indices[n];
    const double term = left == right ? double{p.shares[m]} * q.shares[n] : 0;
    match = {match.sum + term, std::max(match.largest, term)};
    m += left <= right ? 1 : 0;
    n += right <= left ? 1 : 0;
  }
  return known->second = match;
}

double Joins::terms(Indexed x, Indexed y) {
  const IndexVariables shared = common(x.variables, y.variables);
  const double pairs = x.sketch.entries * y.sketch.entries;
  double independent = pairs;
  for (const IndexVariable& variable : shared)
    independent *= match(x.mode(variable), y.mode(variable)).sum;
  if (shared.size() < 2 || independent == 0) return independent;
  // Tensors that share several modes mostly do so because they have entries in the same places.
  return std::max(independent, pairs / std::max(distinct(x, shared), distinct(y, shared)));
}

Sketch Joins::result(Indexed x, Indexed y, const IndexVariables& kept) {
  const IndexVariables shared = common(x.variables, y.variables);
  const IndexVariables batch = common(shared, kept);
  const double products = terms(x, y);
  const double rows = distinct(x, kept);
  const double columns = distinct(y, kept);
  // If no row of X or no column of Y has two entries, no two terms meet.
  const bool apart = rows >= x.sketch.entries || columns >= y.sketch.entries;
  Sketch sketch{products, false, {}, Basis::Sketch, std::min(x.sketch.overlap, y.sketch.overlap)};
  if (!apart && products > 0) {
    const double cells = rows * columns / std::max({distinct(x, batch), distinct(y, batch), 1.0});
    // The terms of one index of the sum all fall on different cells.
    const double least = shared.size() != 1
                             ? 0
                             : x.sketch.entries * y.sketch.entries *
                                   match(x.mode(shared[0]), y.mode(shared[0])).largest;
    sketch.entries =
        std::max({std::min(cellsHit(cells, products * sketch.overlap), cells), least, 1.0});
  }
  sketch.entries = std::min(sketch.entries, cellCount(kept));
  if (shared.empty()) sketch.basis = std::max(x.sketch.basis, y.sketch.basis);
  for (const IndexVariable& variable : kept) {
    const bool fromX =
        holds(x.variables, variable) &&
        (!holds(y.variables, variable) || x.mode(variable).used <= y.mode(variable).used);
    sketch.modes.push_back((fromX ? x : y).mode(variable));
  }
  return withFibres(std::move(sketch));
}

}  // namespace fibra::expression
