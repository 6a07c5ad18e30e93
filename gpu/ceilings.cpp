#include "fibra/gpu/ceilings.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "fibra/gpu/budget.hpp"
#include "fibra/gpu/cp/launchers.hpp"
#include "fibra/gpu/runtime/memory.hpp"

namespace fibra::gpu {
namespace {

/// Caches grow with the multiprocessors, and stay under 1 MiB for each.
constexpr std::uint64_t kCopyBytesPerMultiprocessor = 4 << 20;
constexpr std::uint64_t kLinkBytes = 32 << 20;
/// Beside it a launch's own time is lost.
constexpr double kLeastSeconds = 2e-3;

/// The first run warms up.
double medianSeconds(Stream& stream, const std::function<void()>& enqueue) {
  const Event start(true);
  const Event end(true);
  std::array<double, 5> seconds{};
  enqueue();
  for (double& each : seconds) {
    stream.record(start);
    enqueue();
    stream.record(end);
    stream.synchronize();
    each = end.secondsSince(start);
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

template <class T>
double peakFlops(Stream& stream, T* sink) {
  for (unsigned rounds = 1;; rounds *= 4) {
    double flops = 0;
    const double seconds =
        medianSeconds(stream, [&] { flops = launchArithmetic(stream, rounds, sink); });
    if (seconds >= kLeastSeconds) return flops / seconds;
  }
}

}  // namespace

Ceilings measureCeilings(const Device& device) {
  std::unique_lock lock = beginPlanning({});
  const std::uint64_t room = Budget(freeDeviceMemory(), {}).bytes / 2;
  const std::uint64_t bytes = std::max(
      allocatedBytes(1),
      std::min(kCopyBytesPerMultiprocessor * device.multiprocessors, largestBufferIn(room)));
  const Memory from(Place::Device, bytes, "bandwidth test", nullptr);
  const Memory to(Place::Device, bytes, "bandwidth test", nullptr);
  lock.unlock();
  const Memory host(Place::Pinned, std::min(bytes, kLinkBytes), "bandwidth test", nullptr);
  std::memset(host.data(), 1, host.bytes());

  Stream stream(device, nullptr, 1);
  stream.zero(from.data(), bytes, "Clear");
  Ceilings ceilings;
  ceilings.doubleFlops = peakFlops(stream, to.data<double>());
  ceilings.singleFlops = peakFlops(stream, to.data<float>());
  ceilings.bytesPerSecond = 2.0 * bytes / medianSeconds(stream, [&] {
                              stream.copy(to.data(), from.data(), bytes, "Copy");
                            });
  ceilings.linkBytesPerSecond = host.bytes() / medianSeconds(stream, [&] {
                                  stream.upload(to.data(), host.data(), host.bytes(), "Upload");
                                });
  return ceilings;
}

}  // namespace fibra::gpu
