#pragma once

#include "fibra/compute/backend.hpp"

namespace fibra::gpu {

enum class Baseline {
  PlainAtomic,    ///< Coordinates; a thread for each entry and column, and an atomic for each.
  PublishedBlco,  ///< The kernel design of Nguyen et al.
};

/// The GPU back end with another MTTKRP, in FP64 and resident only. It keeps Fibra's fused update,
/// so a whole iteration differs by the MTTKRP alone.
BackendPtr openBaseline(Baseline baseline);

}  // namespace fibra::gpu
