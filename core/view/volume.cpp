#include "fibra/view/volume.hpp"

#include <map>

namespace fibra {

Volume binVolume(const SparseTensor& tensor, const VolumeAxes& axes, const Slices& slices,
                 const Job& job) {
  const Bins across = axes[0].bins;
  const Bins back = axes[1].bins;
  const Bins up = axes[2].bins;
  const std::size_t depth = back.count();
  const std::size_t height = up.count();
  const std::size_t size = across.count() * depth * height;
  const Positions xs(tensor, axes[0]);
  const Positions ys(tensor, axes[1]);
  const Positions zs(tensor, axes[2]);
  const auto values = tensor.values();
  std::vector<std::vector<Tally>> grids(partsFor(values.size(), size));
  for (auto& grid : grids) grid.resize(size);
  scan(values.size(), grids.size(), job, [&](std::size_t part, std::size_t begin, std::size_t end) {
    Tally* grid = grids[part].data();
    for (std::size_t e = begin; e < end; ++e) {
      const Index x = xs[e];
      const Index y = ys[e];
      const Index z = zs[e];
      if (across.holds(x) && back.holds(y) && up.holds(z) && liesIn(tensor, e, slices))
        grid[(across.of(x) * depth + back.of(y)) * height + up.of(z)] += {values[e], 1};
    }
  });
  Volume volume{axes, {}};
  for (std::size_t k = 0; k < size; ++k) {
    Tally tally;
    for (const auto& grid : grids) tally += grid[k];
    if (tally.entries > 0)
      volume.voxels.push_back(
          {{static_cast<Index>(k / height / depth), static_cast<Index>(k / height % depth),
            static_cast<Index>(k % height)},
           tally});
  }
  return volume;
}

std::optional<Volume> listCells(const SparseTensor& tensor, VolumeAxes axes, const Slices& slices,
                                std::size_t most, const Job& job) {
  for (PatternAxis& axis : axes) axis.bins.width = 1;
  const std::array positions{Positions(tensor, axes[0]), Positions(tensor, axes[1]),
                             Positions(tensor, axes[2])};
  std::map<std::array<Index, 3>, Tally> cells;
  for (std::size_t e = 0; e < tensor.entryCount(); ++e) {
    job.throwIfStopped();
    std::array<Index, 3> bin{};
    bool inside = liesIn(tensor, e, slices);
    for (std::size_t k = 0; inside && k < bin.size(); ++k) {
      inside = axes[k].bins.holds(positions[k][e]);
      bin[k] = positions[k][e] - axes[k].bins.begin;
    }
    if (inside) cells[bin] += {tensor.values()[e], 1};
    if (cells.size() > most) return std::nullopt;
  }
  Volume volume{axes, {}};
  for (const auto& [bin, tally] : cells) volume.voxels.push_back({bin, tally});
  return volume;
}

}  // namespace fibra
