#pragma once

#include <cstdint>

namespace fibra::cpu {

/// Bytes of each level of data cache.
struct Caches {
  std::uint64_t first = 32 << 10;
  std::uint64_t second = 1 << 20;  ///< The largest that a core has to itself.
  std::uint64_t shared = 16 << 20;
};

/// This processor's.
const Caches& caches();

}  // namespace fibra::cpu
