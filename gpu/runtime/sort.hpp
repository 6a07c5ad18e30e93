#pragma once

#include <cstdint>

#include "fibra/gpu/runtime/stream.hpp"

namespace fibra::gpu {

/// Two arrays of one length on the device, between which a sort moves the numbers.
struct SortedArray {
  std::uint32_t* current;
  std::uint32_t* spare;
};

/// The work space that `sortPairs` needs for so many.
std::uint64_t sortingSpace(std::uint32_t count);

/// Queues a stable sort by keys that are less than `keyLimit`.
void sortPairs(Stream& stream, SortedArray& keys, SortedArray& values, std::uint32_t count,
               std::uint32_t keyLimit, void* space);

}  // namespace fibra::gpu
