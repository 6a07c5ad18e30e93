#pragma once

#include <cuda_runtime.h>

// Stands in for CUB's header, with the one sort that Fibra uses.
// NOLINTBEGIN(readability-identifier-naming)
namespace cub {

template <class T>
struct DoubleBuffer {
  T* buffers[2]{};
  int selector = 0;

  DoubleBuffer() = default;
  DoubleBuffer(T* current, T* alternate) : buffers{current, alternate} {}
  T* Current() { return buffers[selector]; }
  T* Alternate() { return buffers[selector ^ 1]; }
};

struct DeviceRadixSort {
  static cudaError_t SortPairs(void* space, std::size_t& bytes, DoubleBuffer<std::uint32_t>& keys,
                               DoubleBuffer<std::uint32_t>& values, std::uint32_t count,
                               int firstBit = 0, int endBit = 32, cudaStream_t stream = nullptr);
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)
