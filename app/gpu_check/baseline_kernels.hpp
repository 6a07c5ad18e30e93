#pragma once

#include "fibra/gpu/cp/launchers.hpp"

namespace fibra::gpu {

struct CoordinateView {
  const std::uint32_t* indices;  ///< All of mode 0's, then all of mode 1's, …
  const double* values;
  std::uint64_t entries;
};

void launchPlainAtomic(Stream& stream, const MttkrpArguments<double>& arguments,
                       CoordinateView tensor);

/// With cached rows it is hierarchical, and that many rows make its direct-mapped cache.
void launchPublishedBlco(Stream& stream, const MttkrpArguments<double>& arguments);

}  // namespace fibra::gpu
