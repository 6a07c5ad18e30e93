#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "fibra/base/profile.hpp"

namespace fibra {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

struct TraceEvent {
  std::string name;
  EventKind kind = EventKind::Kernel;
  std::string lane = "CPU";  ///< Events of one lane do not overlap: "CPU", "GPU stream 2".
  double start = 0;          ///< Seconds on the trace's clock.
  double seconds = 0;
  std::uint64_t bytes = 0;  ///< Read and written by a kernel, copied, or allocated.
  std::uint64_t flops = 0;
  std::uint64_t rereadBytes = 0;  ///< The part of `bytes` that a large enough cache supplies.
  std::uint64_t tableBytes = 0;   ///< What those are gathered from, if at random.
  std::size_t mode = 0;           ///< That it works on, from 1. Otherwise 0.
  /// Summed over its parallel loops: the time of the busiest thread, and the mean over all threads.
  double busiestSeconds = 0;
  double meanBusySeconds = 0;
  double systemSeconds =
      0;  ///< What the system took of each thread, mostly to hand out new memory.
};

/// From a thread's first task of a parallel loop to its last. On a cache line of its own.
struct alignas(64) ThreadPart {
  double start = -1;  ///< Below 0 if the thread took no part.
  double end = 0;
};

/// Collects a job's events. Any thread may add to it and read it.
class Trace {
 public:
  static constexpr std::size_t kMostEvents = 2'000'000;

  Trace() = default;
  /// For a part of a larger job, whose trace, if it has one, gets the events too.
  explicit Trace(Trace* outer) : outer_(outer), outerStart_(outer != nullptr ? outer->now() : 0) {}

  /// Seconds since the trace was made.
  double now() const { return clock_.seconds(); }
  Stopwatch clock() const { return clock_; }
  void add(TraceEvent event);
  /// What each thread did of `event`, for the timeline alone.
  void addThreadParts(const TraceEvent& event, std::span<const ThreadPart> parts);
  /// Notes an allocation, or below zero a release, on a track such as `kGpuMemory`.
  void changeMemory(const std::string& track, std::int64_t bytes);
  /// Notes the level of `kMainMemory`. After the first call, events take a sample when one is due:
  /// a thread that did so would take a core from the work.
  void sampleMainMemory();
  void sampleMainMemoryIfDue();

  /// Those given to `add`, by start. Keeping `kMostEvents` bounds the memory of a very long run.
  std::vector<TraceEvent> events() const;
  /// All kernels and copies by name, mode and device, longest total time first.
  std::vector<KernelTotal> totals() const;
  Timeline timeline() const;

 private:
  /// The lock must be held for both of these.
  void keep(std::vector<Span>& lane, const TraceEvent& event, Span span);
  void takeSample();

  Stopwatch clock_;
  Trace* outer_ = nullptr;
  double outerStart_ = 0;
  mutable std::mutex mutex_;
  Timeline timeline_;
  std::vector<std::vector<Span>> threadLanes_;
  std::size_t kept_ = 0;
  std::vector<KernelTotal> totals_;
  std::optional<std::uint64_t> residentAtStart_;
  double nextSample_ = std::numeric_limits<double>::infinity();
};

/// Times its own lifetime on the host as `event`, and each thread's part in the parallel loops that
/// start within it, unless its bytes and flops say that it is brief. Does nothing without a trace.
class TraceScope {
 public:
  TraceScope(Trace* trace, TraceEvent event);
  ~TraceScope();
  TraceScope(const TraceScope&) = delete;
  TraceScope& operator=(const TraceScope&) = delete;

  /// For counts that are known only once the work is done.
  TraceEvent& event() { return event_; }
  Trace& trace() const { return *trace_; }

  /// Makes `scope` the innermost of this thread, and returns the one that was.
  static TraceScope* exchangeInnermost(TraceScope* scope);

 private:
  Trace* trace_;
  TraceEvent event_;
  TraceScope* enclosing_ = nullptr;
  std::optional<double> systemAtStart_;
};

}  // namespace fibra
