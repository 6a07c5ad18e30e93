#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "fibra/base/trace.hpp"
#include "fibra/gpu/runtime/device.hpp"
#include "fibra/gpu/runtime/pool.hpp"

namespace fibra::gpu {

/// A point in a stream's work, which the host or another stream can wait for.
class Event {
 public:
  explicit Event(bool timed = false);
  /// Returns at once if its holder has not recorded it.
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

  /// While it lives, queuing work throws `Stopped` once a stop is requested. So that there is work
  /// left to leave out, the host then queues no more than a few launches ahead of the device.
  class Heeding {
   public:
    Heeding(Stream& stream, std::stop_token stop) : stream_(stream) {
      stream.stop_ = std::move(stop);
    }
    ~Heeding() { stream_.stop_ = {}; }
    Heeding(const Heeding&) = delete;
    Heeding& operator=(const Heeding&) = delete;

   private:
    Stream& stream_;
  };
  void throwIfStopped() const;

  const Device& device() const { return device_; }
  CUstream_st* handle() const { return handle_.get(); }

 private:
  struct Pending {
    TraceEvent event;
    /// The work lies between this of `times_` and the next. Work that is over at once has none.
    std::optional<std::size_t> time;
  };

  void keepPace(const TraceEvent& event);
  void startClock();
  void recordTime();

  Device device_;
  Trace* trace_;
  std::string lane_;
  std::unique_ptr<CUstream_st, void (*)(CUstream_st*)> handle_;
  bool busy_ = false;

  std::stop_token stop_;
  std::optional<Event> paced_;
  std::uint64_t costSincePaced_ = 0;

  /// The trace's time at `times_[0]`, which was recorded while the stream was idle.
  std::optional<double> origin_;
  std::vector<Pending> pending_;
  std::vector<Event> times_;
  std::size_t recordedTimes_ = 0;
  double laneEnd_ = 0;
};

}  // namespace fibra::gpu
