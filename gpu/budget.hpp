#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "fibra/base/format.hpp"
#include "fibra/gpu/runtime/pool.hpp"

namespace fibra::gpu {

/// What a job may take of the device's memory.
struct Budget {
  std::uint64_t bytes;
  bool byLimit;

  /// The driver rounds large allocations up to pages, and needs room for code.
  Budget(std::uint64_t freeBytes, std::optional<std::uint64_t> limit)
      : bytes(std::min(freeBytes - std::min<std::uint64_t>(freeBytes / 16, 512 << 20),
                       limit.value_or(freeBytes))),
        byLimit(limit == bytes) {}

  /// Ends "… needs so much on the GPU, but ", and starts the advice.
  std::string shortfall() const {
    return byLimit ? "the memory limit is " + formatBytes(bytes) + ". Raise the limit"
                   : "it has only " + formatBytes(bytes) + " to spare. Compute on the CPU";
  }
};

/// The lock is held from reading the free memory to taking it, so that two jobs do not plan on the
/// same. The job's limit then binds what the pool holds idle, too.
inline std::unique_lock<std::mutex> beginPlanning(std::optional<std::uint64_t> limit) {
  static std::mutex planning;
  std::unique_lock lock(planning);
  limitPool(limit);
  return lock;
}

}  // namespace fibra::gpu
