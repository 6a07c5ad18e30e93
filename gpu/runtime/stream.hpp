#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fibra/base/trace.hpp"
#include "fibra/gpu/runtime/device.hpp"

// CUDA's handles point to these.
struct CUevent_st;   // NOLINT(readability-identifier-naming)
struct CUstream_st;  // NOLINT(readability-identifier-naming)

namespace fibra::gpu {

/// A point in a stream's work, which the host or another stream can wait for.
class Event {
 public:
  explicit Event(bool timed = false);
  /// Returns at once if the event was never recorded.
  void synchronize() const;
  double secondsSince(const Event& earlier) const;
  CUevent_st* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<CUevent_st, void (*)(CUevent_st*)> handle_;
};

/// A queue of work on the GPU. Nothing that is queued need happen before something waits for it, so
/// host memory given to a copy must be left alone until then.
class Stream {
 public:
  /// With a trace, work is timed on the lane "GPU stream `number`".
  Stream(Device device, Trace* trace, unsigned number);

  void upload(void* to, const void* from, std::uint64_t bytes, std::string name);
  void download(void* to, const void* from, std::uint64_t bytes, std::string name);
  void copy(void* to, const void* from, std::uint64_t bytes, std::string name);
  void zero(void* address, std::uint64_t bytes, std::string name);
  /// Times what `enqueue` puts on the stream as `event`, within an NVTX range of that name.
  void run(TraceEvent event, const std::function<void(CUstream_st*)>& enqueue);

  /// The events that await the next `synchronize`, if there is a trace.
  std::size_t pendingEvents() const { return pending_.size(); }
  /// Notes that the kernels of those from `first` up to `last` returned at once.
  void markSkipped(std::size_t first, std::size_t last);

  void record(const Event& event);
  /// Later work on this stream starts after the event's latest record.
  void wait(const Event& event);
  /// Waits for all queued work, and adds its events to the trace.
  void synchronize();

  const Device& device() const { return device_; }
  CUstream_st* handle() const { return handle_.get(); }

 private:
  void startClock();
  void recordTime(std::size_t index);

  Device device_;
  Trace* trace_;
  std::string lane_;
  std::unique_ptr<CUstream_st, void (*)(CUstream_st*)> handle_;

  /// The trace's time at `times_[0]`, which was recorded while the stream was idle.
  std::optional<double> origin_;
  std::vector<TraceEvent> pending_;  ///< Event k lies between `times_[2k + 1]` and the next.
  std::vector<Event> times_;
  double laneEnd_ = 0;
};

}  // namespace fibra::gpu
