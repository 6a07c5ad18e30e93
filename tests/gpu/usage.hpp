#pragma once

#include <map>

#include "fibra/base/trace.hpp"
#include "fibra/emulator/emulator.hpp"
#include "fibra/gpu/runtime/pool.hpp"

namespace fibra::testing {

/// With nothing idle in the pool, and the emulator's counts at zero.
inline void startAfresh(const emulator::Settings& settings = {}) {
  gpu::emptyPool();
  emulator::configure(settings);
}

/// What is in use, without what the pool holds idle.
inline emulator::Usage usageWithoutIdle() {
  gpu::emptyPool();
  return emulator::usage();
}

/// Bytes and handles. Once all jobs have ended, they have leaked.
inline std::uint64_t heldByJobs() {
  const emulator::Usage held = usageWithoutIdle();
  return held.deviceBytes + held.pinnedBytes + held.handles;
}

inline std::map<std::string, KernelTotal> totalsOf(const Trace& trace) {
  std::map<std::string, KernelTotal> totals;
  for (const KernelTotal& total : trace.totals()) {
    const auto [sum, isNew] = totals.try_emplace(total.name, total);
    for (const auto count :
         {&KernelTotal::calls, &KernelTotal::bytes, &KernelTotal::flops, &KernelTotal::rereadBytes})
      sum->second.*count += isNew ? 0 : total.*count;
  }
  return totals;
}

/// What the emulator should have counted. Copies in both directions are `uploadedBytes`.
inline emulator::Usage usageIn(const Trace& trace) {
  emulator::Usage traced;
  for (const TraceEvent& event : trace.events()) {
    if (event.kind == EventKind::Allocation) ++traced.allocations;
    const bool sorts = event.name.starts_with("Sort tensor") && event.lane != "CPU";
    if (event.flops > 0 || sorts) ++traced.launches;
    if (event.kind == EventKind::Copy && event.lane != "CPU") traced.uploadedBytes += event.bytes;
  }
  return traced;
}

}  // namespace fibra::testing
