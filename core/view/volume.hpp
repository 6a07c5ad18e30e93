#pragma once

#include <array>

#include "fibra/view/pattern.hpp"

namespace fibra {

using VolumeAxes = std::array<PatternAxis, 3>;

/// A bin of each axis, and the entries there.
struct Voxel {
  std::array<Index, 3> bin{};
  Tally tally;
};

/// A tensor seen along three modes, with the others summed or sliced.
struct Volume {
  VolumeAxes axes;
  std::vector<Voxel> voxels;  ///< Those that have entries, sorted by their bins.
};

/// Takes memory for every bin, so each axis must have few.
Volume binVolume(const SparseTensor& tensor, const VolumeAxes& axes, const Slices& slices,
                 const Job& job = {});

/// With a bin for each position of the axes' ranges. Nothing if over `most` of them have entries.
std::optional<Volume> listCells(const SparseTensor& tensor, VolumeAxes axes, const Slices& slices,
                                std::size_t most, const Job& job = {});

}  // namespace fibra
