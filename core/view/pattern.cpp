#include "fibra/view/pattern.hpp"

#include <utility>

namespace fibra {
namespace {

std::vector<Tally> binCells(const SparseTensor& tensor, const PatternAxis& across,
                            const PatternAxis& down, const Slices& slices, const Job& job) {
  const std::size_t columns = across.bins.count();
  const std::size_t size = columns * down.bins.count();
  const Positions xs(tensor, across);
  const Positions ys(tensor, down);
  const auto values = tensor.values();

  std::vector<std::vector<Tally>> grids(partsFor(values.size(), size));
  for (auto& grid : grids) grid.resize(size);
  scan(values.size(), grids.size(), job, [&](std::size_t part, std::size_t begin, std::size_t end) {
    Tally* grid = grids[part].data();
    for (std::size_t e = begin; e < end; ++e) {
      const Index x = xs[e];
      const Index y = ys[e];
      if (across.bins.holds(x) && down.bins.holds(y) && liesIn(tensor, e, slices)) {
        grid[down.bins.of(y) * columns + across.bins.of(x)] += {values[e], 1};
      }
    }
  });
  for (std::size_t part = 1; part < grids.size(); ++part) {
    for (std::size_t cell = 0; cell < size; ++cell) grids[0][cell] += grids[part][cell];
  }
  return std::move(grids[0]);
}

}  // namespace

Pattern binPattern(const SparseTensor& tensor, const PatternAxis& across, const PatternAxis& down,
                   const Slices& slices, const Job& job) {
  Pattern pattern{across.bins, down.bins, binCells(tensor, across, down, slices, job),
                  std::vector<Tally>(across.bins.count()), std::vector<Tally>(down.bins.count())};
  const Tally* cell = pattern.cells.data();
  for (Tally& row : pattern.rowTotals) {
    for (Tally& column : pattern.columnTotals) {
      row += *cell;
      column += *cell++;
    }
  }
  return pattern;
}

std::vector<Tally> marginalOf(const SparseTensor& tensor, std::size_t mode, const Bins& bins,
                              const Job& job) {
  return binCells(tensor, {mode, bins}, {}, {}, job);
}

}  // namespace fibra
