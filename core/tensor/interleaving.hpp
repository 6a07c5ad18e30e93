#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "fibra/tensor/mode.hpp"

namespace fibra {

/// The bits that tell a mode's indices apart.
inline unsigned indexBits(Index length) {
  return static_cast<unsigned>(std::bit_width(std::max<Index>(length, 1) - 1));
}

struct IndexBit {
  unsigned mode;
  unsigned bit;
};

/// The bits of a linearised position, lowest first. In round l each mode that has a bit l gives it,
/// the modes with fewest bits first.
inline std::vector<IndexBit> interleavedBits(const Shape& shape) {
  std::vector<unsigned> modes(shape.size());
  std::iota(modes.begin(), modes.end(), 0);
  std::ranges::stable_sort(modes, {}, [&](unsigned mode) { return indexBits(shape[mode]); });
  std::vector<IndexBit> bits;
  for (unsigned round = 0; round < 32; ++round) {
    for (const unsigned mode : modes) {
      if (round < indexBits(shape[mode])) bits.push_back({mode, round});
    }
  }
  return bits;
}

}  // namespace fibra
