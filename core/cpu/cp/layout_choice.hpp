#pragma once

#include <span>

#include "fibra/cpu/cp/tuples.hpp"
#include "fibra/cpu/cpu_backend.hpp"

namespace fibra::cpu {

struct LayoutChoice {
  CpuLayout layout = CpuLayout::Lean;
  Split split{};
  std::size_t maxTasks = 0;
  MemoryPlan plan{};
  std::vector<LayoutEstimate> estimates{};  ///< Of all that fit.
};

/// The layout with the least estimated time among those that fit, or `wanted` where it can be had.
/// Throws `DoesNotFit`.
LayoutChoice chooseLayout(const Shape& shape, std::uint64_t entries, std::span<const Split> splits,
                          const CpSetup& setup, CpuLayout wanted);

/// A sorted copy for each mode, with factors of these ranks, `taskBytes` for each task and
/// `moreBytes` besides. Throws `DoesNotFit`.
LayoutChoice planSorted(const Shape& shape, std::uint64_t entries, const Shape& ranks,
                        const CpSetup& setup, std::uint64_t taskBytes, std::uint64_t moreBytes);

/// The dense layout for row solves, if it is wanted, or is the quicker and takes no more memory
/// than sorted copies.
std::optional<LayoutChoice> planHoled(const Shape& shape, std::uint64_t entries,
                                      const CpSetup& setup, CpuLayout wanted);

std::size_t bytesOf(Precision precision);
std::size_t strideOf(std::size_t rank, Precision precision);

}  // namespace fibra::cpu
