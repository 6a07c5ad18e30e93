#include <algorithm>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>

#include "fibra/emulator/machine.hpp"

using namespace fibra::emulator;

/// As in CUB, the result is in either array, and the other and the work space are spoilt.
/// An earlier failure of the thread is reported again.
cudaError_t cub::DeviceRadixSort::SortPairs(void* space, std::size_t& bytes,
                                            DoubleBuffer<std::uint32_t>& keys,
                                            DoubleBuffer<std::uint32_t>& values,
                                            std::uint32_t count, int firstBit, int endBit,
                                            cudaStream_t stream) {
  if (const cudaError_t earlier = cudaGetLastError(); earlier != cudaSuccess) return earlier;
  const std::size_t needed = 4096 + count / 4;
  if (space == nullptr) {
    bytes = needed;
    return cudaSuccess;
  }
  Machine& gpu = machine();
  const std::scoped_lock lock(gpu.mutex);
  if (const cudaError_t status = gpu.countCall(); status != cudaSuccess) return status;
  const std::array arrays{keys.Current(), keys.Alternate(), values.Current(), values.Alternate()};
  const auto fits = [&](const std::uint32_t* array) {
    return gpu.device.holds(array, sizeof(*array) * count);
  };
  if (bytes < needed || !gpu.device.holds(space, needed) || !std::ranges::all_of(arrays, fits))
    return refuse(cudaErrorInvalidValue, "a sort leaves its buffers");

  const int moved = (endBit - firstBit + 7) / 8 % 2;
  keys.selector ^= moved;
  values.selector ^= moved;
  const auto sort = [=] {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs(count);
    for (std::size_t k = 0; k < count; ++k) pairs[k] = {arrays[0][k], arrays[2][k]};
    std::ranges::stable_sort(pairs, {}, [&](const auto& pair) {
      return pair.first << (32 - endBit) >> (32 - endBit + firstBit);
    });
    std::memset(space, 0xff, needed);
    for (std::uint32_t* array : arrays) std::fill_n(array, count, ~0U);
    for (std::size_t k = 0; k < count; ++k)
      std::tie(arrays[moved][k], arrays[2 + moved][k]) = pairs[k];
  };
  std::vector<Span> spans{{space, needed, AccessKind::Write}};
  for (const std::uint32_t* array : arrays) {
    spans.push_back({array, sizeof(*array) * count, AccessKind::Write});
  }
  enqueueLaunch(stream, {.run = sort, .spans = std::move(spans)});
  return cudaSuccess;
}
