#pragma once

#include <algorithm>
#include <utility>

#include "fibra/gpu/kernels/arguments.hpp"
#include "fibra/gpu/runtime/check.hpp"
#include "fibra/gpu/runtime/stream.hpp"

namespace fibra::gpu {

struct Launch {
  std::uint64_t blocks = 1;
  unsigned blocksInY = 1;
  unsigned threads = kThreads;
  unsigned sharedBytes = 0;
  /// The kernel strides over its work, so launch no more blocks than can run at once.
  bool persistent = false;
};

template <class... Parameters, class... Arguments>
void launch(Stream& stream, TraceEvent event, const Launch& shape, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  constexpr unsigned kSharedBytesUnasked = 48 << 10;
  if (shape.blocks == 0) return;
  const Device& device = stream.device();
  const std::string doing = "starting " + event.name;

  // The attribute belongs to the process, so all jobs must give it the same value.
  if (shape.sharedBytes > kSharedBytesUnasked) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(device.sharedBytesLimit)),
          doing);
  }
  std::uint64_t blocks = shape.blocks;
  if (shape.persistent) {
    int each = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
              &each, kernel, static_cast<int>(shape.threads), shape.sharedBytes),
          doing);
    blocks = std::clamp<std::uint64_t>(each * device.multiprocessors / shape.blocksInY, 1, blocks);
  }

  cudaLaunchConfig_t configuration{};
  configuration.gridDim = dim3(static_cast<unsigned>(blocks), shape.blocksInY);
  configuration.blockDim = dim3(shape.threads);
  configuration.dynamicSmemBytes = shape.sharedBytes;
  stream.run(std::move(event), [&](cudaStream_t handle) {
    configuration.stream = handle;
    check(cudaLaunchKernelEx(&configuration, kernel, arguments...), doing);
  });
}

/// Work of so many like items, as launches that each keep within the device's `launchCost`. Calls
/// `launchPart(event, first, count)` with each one's share of the event.
template <class LaunchPart>
void inLaunches(const Stream& stream, const TraceEvent& whole, std::uint64_t valueBytes,
                std::uint64_t items, LaunchPart launchPart) {
  if (items == 0) return;
  const std::uint64_t most =
      stream.device().itemsInLaunch(whole.bytes / items + 1, whole.flops / items + 1, valueBytes);
  const std::uint64_t launches = (items + most - 1) / most;
  const std::uint64_t step = (items + launches - 1) / launches;
  for (std::uint64_t first = 0; first < items; first += step) {
    const std::uint64_t count = std::min(step, items - first);
    const double share = static_cast<double>(count) / static_cast<double>(items);
    TraceEvent event = whole;
    for (std::uint64_t* total : {&event.bytes, &event.flops, &event.rereadBytes})
      *total = static_cast<std::uint64_t>(static_cast<double>(*total) * share);
    launchPart(std::move(event), first, count);
  }
}

}  // namespace fibra::gpu
