#pragma once

#include <cstdint>
#include <vector>

#include "fibra/gpu/blco/layout.hpp"
#include "fibra/gpu/budget.hpp"
#include "fibra/gpu/cp/launchers.hpp"
#include "fibra/gpu/gpu_backend.hpp"
#include "fibra/gpu/lists/list_plan.hpp"

namespace fibra::gpu {

/// How one mode's MTTKRP resolves conflicts. With no cached rows and one copy, in registers only.
struct ModePlan {
  std::uint32_t cachedRows = 0;
  std::uint32_t copies = 1;
};

/// The size of every allocation of a workspace, decided before any is made.
struct Plan {
  Shape shape;
  BlcoLayout layout;
  Columns columns{};
  std::vector<ModePlan> modes{};

  std::uint64_t resultBytes = 0;  ///< For any mode's MTTKRP, with its private copies.
  std::uint64_t transformBytes = 0;
  std::uint64_t sumBytes = 0;

  std::uint64_t pieceEntries = 0;
  std::uint64_t pieces = 0;
  std::uint64_t residentPieces = 0;  ///< The first ones. They share an allocation.
  std::uint64_t residentBytes = 0;
  std::uint64_t slotCount = 0;  ///< Buffers that the other pieces pass through.
  std::uint64_t slotBytes = 0;

  MemoryPlan summary{};

  std::uint64_t entries = 0;
  std::optional<ListPlan> lists{};  ///< With these there are no pieces.

  /// Of the budget, once the tensor is loaded.
  std::uint64_t spareBytes() const {
    return summary.availableBytes - summary.bytes + (lists ? lists->sortingBytes : 0);
  }
};

struct FreeMemory {
  std::uint64_t device;
  std::uint64_t host;

  static FreeMemory now();
};

/// At it the Gram alone is 512 GiB, and beyond it sizes would overflow.
inline constexpr std::size_t kRankBeyondAnyGpu = 1 << 18;

void requireOrderAndRank(const Shape& shape, std::size_t rank);
/// Both refusals throw `DoesNotFit`. `need` is "At rank 3 the factors need 2 GiB".
[[noreturn]] void refuseRank(const std::string& need, const Budget& budget, Precision precision);
void requireHostMemory(std::uint64_t need, std::uint64_t free);

/// Throws `DoesNotFit`. With `onlyMode`, no other mode's MTTKRP may be asked for.
Plan makePlan(const Shape& shape, std::uint64_t entries, const CpSetup& setup,
              const GpuOptions& options, const Device& device, FreeMemory free,
              std::optional<unsigned> onlyMode = {});

}  // namespace fibra::gpu
