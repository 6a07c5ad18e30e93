#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "fibra/gpu/runtime/check.hpp"
#include "fibra/gpu/runtime/sort.hpp"

namespace fibra::gpu {

using Arrays = cub::DoubleBuffer<std::uint32_t>;

std::uint64_t sortingSpace(std::uint32_t count) {
  // CUB would report an earlier failure of this thread as its own.
  cudaGetLastError();
  std::size_t bytes = 0;
  Arrays none;
  check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, none, none, count), "planning a sort");
  return bytes;
}

void sortPairs(Stream& stream, SortedArray& keys, SortedArray& values, std::uint32_t count,
               std::uint32_t keyLimit, void* space) {
  const int bits = std::bit_width(keyLimit - 1);
  if (count == 0 || bits == 0) return;
  Arrays keyArrays(keys.current, keys.spare);
  Arrays valueArrays(values.current, values.spare);
  std::size_t bytes = sortingSpace(count);
  // A pass reads and writes each pair, and takes eight bits.
  const std::uint64_t passes = (bits + 7) / 8;
  stream.run({.name = "Sort tensor", .bytes = passes * count * 16}, [&](cudaStream_t handle) {
    check(cub::DeviceRadixSort::SortPairs(space, bytes, keyArrays, valueArrays, count, 0, bits,
                                          handle),
          "sorting");
  });
  keys = {keyArrays.Current(), keyArrays.Alternate()};
  values = {valueArrays.Current(), valueArrays.Alternate()};
}

}  // namespace fibra::gpu
