#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// Where a finished job spent its time and memory.
namespace fibra {

enum class EventKind { Kernel, Copy, Allocation };

/// All events of one name and mode on one device.
struct KernelTotal {
  std::string name;
  std::uint64_t calls = 0;
  double seconds = 0;
  std::uint64_t bytes = 0;
  std::uint64_t flops = 0;
  std::uint64_t rereadBytes = 0;  ///< The part of `bytes` that a large enough cache supplies.
  EventKind kind = EventKind::Kernel;
  bool onGpu = false;
  std::size_t mode = 0;          ///< That it works on, from 1. Otherwise 0.
  std::uint64_t tableBytes = 0;  ///< The most that a call gathered from at random.
  /// Summed over its parallel loops: the time of the busiest thread, and the mean over all threads.
  double busiestSeconds = 0;
  double meanBusySeconds = 0;
  double systemSeconds =
      0;  ///< What the system took of each thread, mostly to hand out new memory.

  /// What must pass to or from memory: each operand and the result once.
  std::uint64_t leastBytes() const { return bytes - rereadBytes; }
};

/// A cache, or the main memory.
struct MemoryLevel {
  std::string name;         ///< "L2", "memory"
  std::uint64_t bytes = 0;  ///< The largest table that it holds.
  double streamed = 0;      ///< Bytes a second, read in order…
  double gathered = 0;      ///< …and as rows of 256 bytes at random.
};

/// The most that a device was measured to do in a second.
struct Ceilings {
  double bytesPerSecond = 0;  ///< Read and written, over far more memory than the caches hold.
  double doubleFlops = 0;
  double singleFlops = 0;
  double linkBytesPerSecond = 0;      ///< Between a GPU and the host, one way. 0 for a CPU.
  std::vector<MemoryLevel> levels{};  ///< The nearest first. Measured for a CPU.
};

/// Why a job ran where it did.
struct DeviceReason {
  std::string text;  ///< A phrase: "too small to gain from a GPU". Empty if it is not known.
  /// What the cost model expected, where it was asked.
  std::optional<double> cpuSeconds{};
  std::optional<double> gpuSeconds{};
};

/// A job's totals. They are small, and always at hand.
struct Profile {
  std::string device;  ///< The description of the back end that computed, if one did.
  bool singlePrecision = false;
  double seconds = 0;
  std::vector<KernelTotal> kernels;  ///< Longest first.
  std::optional<Ceilings> cpu;       ///< Absent where they were not measured.
  std::optional<Ceilings> gpu;
  DeviceReason deviceReason{};
};

/// One event of a timeline.
struct Span {
  double start = 0;  ///< Seconds since the job began.
  double seconds = 0;
  std::uint64_t bytes = 0;
  std::uint64_t flops = 0;
  std::uint32_t name = 0;  ///< In `Timeline::names`.
  EventKind kind = EventKind::Kernel;

  bool operator==(const Span&) const = default;
};

/// "CPU" holds each step of the job as a whole, "CPU thread 2" that thread's part in the steps, and
/// "GPU stream 1" that stream's kernels and copies.
struct Lane {
  std::string name;
  std::vector<Span> spans;  ///< By start. One may lie within another, but few do.

  bool operator==(const Lane&) const = default;
};

struct MemorySample {
  double time = 0;
  std::uint64_t bytes = 0;  ///< Until the next sample.

  bool operator==(const MemorySample&) const = default;
};

/// What the program holds of main memory beyond what it held when the job began.
inline constexpr const char* kMainMemory = "Main memory";
inline constexpr const char* kGpuMemory = "GPU memory";

struct MemoryTrack {
  std::string name;
  std::vector<MemorySample> samples;  ///< By time.

  bool operator==(const MemoryTrack&) const = default;
};

/// A job's events. There can be millions.
struct Timeline {
  std::vector<std::string> names;
  std::vector<Lane> lanes;  ///< The job's own first, then the threads', then the streams'.
  std::vector<MemoryTrack> memory;
  std::uint64_t droppedEvents = 0;  ///< Those of a very long job's end. The totals count them.

  bool operator==(const Timeline&) const = default;
};

using TimelinePtr = std::shared_ptr<const Timeline>;

/// Up to the time by which so many have started. The rest are counted as dropped.
TimelinePtr firstEvents(TimelinePtr timeline, std::size_t most);

}  // namespace fibra
