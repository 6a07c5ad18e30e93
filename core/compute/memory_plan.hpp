#pragma once

#include <cstdint>
#include <string>

namespace fibra {

enum class Precision { Float64, Float32 };

/// What a computation takes of its device.
struct MemoryPlan {
  std::uint64_t bytes = 0;
  std::uint64_t availableBytes = 0;  ///< The lesser of the limit and what is free.
  bool streamed = false;             ///< Part of the data stays on the host.
  std::string layout;                ///< In a few words: "BLCO, 3 of 8 pieces resident".
};

}  // namespace fibra
