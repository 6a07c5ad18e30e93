#pragma once

#include <cstdint>

#include "fibra/compute/backend.hpp"

namespace fibra {

/// How MTTKRP resolves conflicts between entries of one output row.
enum class ConflictResolution {
  Automatic,     ///< Hierarchical for a mode whose result fits the shared-memory cache.
  Register,      ///< A group of entries is summed in registers, then added with one atomic.
  Hierarchical,  ///< Those sums pass through shared memory and private copies of the result.
};

/// How CP stores a tensor on the device.
enum class GpuLayout {
  Automatic,  ///< The cheapest lists that fit, or else BLCO. Any option of BLCO's asks for that.
  Blco,       ///< One copy for all modes. Only this can be streamed.
  Sorted,     ///< A copy for each mode, in which a fibre's row is gathered once.
  Split,      ///< A matrix between two groups of modes; two passes serve all modes.
  Dense,      ///< That matrix as an array, without indices.
};

/// For tests and benchmarks, which force paths that their inputs would not take.
struct GpuOptions {
  ConflictResolution resolution = ConflictResolution::Automatic;
  std::uint32_t mostPieceEntries = 1 << 24;  ///< From 1 to 2²⁴.
  std::uint64_t mostResidentPieces = UINT64_MAX;
  unsigned wordBits = 64;  ///< Key bits from here up name a BLCO block.

  bool plainRows = false;   ///< SpMM and SDDMM give each row whole to one group of lanes.
  bool tiledDense = false;  ///< Every dense product goes through the tiled kernel.
  std::uint64_t mostProductBytes = UINT64_MAX;  ///< A product finds no more memory free.

  std::uint64_t mostPanelRows = UINT64_MAX;  ///< Of Tucker's Y.

  GpuLayout layout = GpuLayout::Automatic;  ///< Where it can be had.

  /// In place of those of `gpu::Device`.
  std::optional<std::uint64_t> launchCost{};
  std::optional<std::uint64_t> leastNarrowRows{};
};

/// Throws an `Error` that says why, as a phrase, if there is no GPU to compute on: `NoGpu` if
/// there is none that Fibra can use, and `DoesNotFit` for one that is full or taken.
BackendPtr openGpuBackend(const GpuOptions& options = {});

}  // namespace fibra
