#include "fibra/gpu/runtime/stream.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <utility>

#include "fibra/gpu/runtime/check.hpp"

namespace fibra::gpu {
namespace {

/// Timing a smaller copy or clearing would take longer than it does.
constexpr std::uint64_t kLeastTimedBytes = 32 << 10;

/// Names, for Nsight, the work that is queued while it lives.
struct NvtxRange {
  explicit NvtxRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ~NvtxRange() { nvtxRangePop(); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
};

void queueCopy(Stream& stream, void* to, const void* from, std::uint64_t bytes,
               cudaMemcpyKind direction, std::string name) {
  if (bytes == 0) return;
  stream.run({.name = std::move(name), .kind = EventKind::Copy, .bytes = bytes},
             [&](cudaStream_t handle) {
               check(cudaMemcpyAsync(to, from, bytes, direction, handle), "copying");
             });
}

}  // namespace

Event::Event(bool timed)
    : handle_(
          takeEvent(timed), timed ? +[](cudaEvent_t event) { giveEvent(event, true); }
                                  : +[](cudaEvent_t event) { giveEvent(event, false); }) {}

void Event::synchronize() const { check(cudaEventSynchronize(handle()), "computing"); }

double Event::secondsSince(const Event& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.handle(), handle()), "timing");
  return milliseconds * 1e-3;
}

Stream::Stream(Device device, Trace* trace, unsigned number)
    : device_(std::move(device)),
      trace_(trace),
      lane_("GPU stream " + std::to_string(number)),
      handle_(takeStream(), giveStream) {}

void Stream::upload(void* to, const void* from, std::uint64_t bytes, std::string name) {
  queueCopy(*this, to, from, bytes, cudaMemcpyHostToDevice, std::move(name));
}

void Stream::download(void* to, const void* from, std::uint64_t bytes, std::string name) {
  queueCopy(*this, to, from, bytes, cudaMemcpyDeviceToHost, std::move(name));
}

void Stream::copy(void* to, const void* from, std::uint64_t bytes, std::string name) {
  queueCopy(*this, to, from, bytes, cudaMemcpyDeviceToDevice, std::move(name));
}

void Stream::zero(void* address, std::uint64_t bytes, std::string name) {
  if (bytes == 0) return;
  run({.name = std::move(name), .bytes = bytes}, [&](cudaStream_t handle) {
    check(cudaMemsetAsync(address, 0, bytes, handle), "clearing memory");
  });
}

void Stream::run(TraceEvent event, const std::function<void(CUstream_st*)>& enqueue) {
  if (stop_.stop_possible()) keepPace(event);
  if (!std::exchange(busy_, true)) setBusy(handle_.get(), true);
  const NvtxRange range(event.name);
  if (trace_ == nullptr) return enqueue(handle_.get());
  startClock();
  const bool timed = event.flops > 0 || event.bytes >= kLeastTimedBytes;
  const std::size_t time = recordedTimes_;
  if (timed) recordTime();
  enqueue(handle_.get());
  if (timed) recordTime();
  pending_.push_back({std::move(event), timed ? std::optional(time) : std::nullopt});
}

void Stream::throwIfStopped() const {
  if (stop_.stop_requested()) throw Stopped();
}

/// The host waits for the batch before the last, so the device never runs dry.
void Stream::keepPace(const TraceEvent& event) {
  if (costSincePaced_ >= device_.launchCost / 2) {
    if (!paced_) paced_.emplace();
    paced_->synchronize();
    record(*paced_);
    costSincePaced_ = 0;
  }
  throwIfStopped();
  costSincePaced_ += device_.costOf(event.bytes, event.flops, sizeof(double));
}

void Stream::markSkipped(std::size_t first, std::size_t last) {
  for (std::size_t k = first; k < last; ++k) pending_[k].event = {.name = "Skipped kernel"};
}

void Stream::record(const Event& event) {
  check(cudaEventRecord(event.handle(), handle_.get()), "recording an event");
}

void Stream::wait(const Event& event) {
  startClock();
  check(cudaStreamWaitEvent(handle_.get(), event.handle(), 0), "ordering its streams");
}

void Stream::synchronize() {
  std::vector<Pending> pending = std::exchange(pending_, {});
  const double origin = std::exchange(origin_, std::nullopt).value_or(0);
  recordedTimes_ = 0;
  costSincePaced_ = 0;
  check(cudaStreamSynchronize(handle_.get()), "computing");
  if (std::exchange(busy_, false)) setBusy(handle_.get(), false);
  for (auto& [event, time] : pending) {
    event.lane = lane_;
    // The two clocks differ by the queue's delay, and CUDA rounds its times.
    event.start = std::max(laneEnd_, origin + (time ? times_[*time].secondsSince(times_[0]) : 0));
    event.seconds = time ? times_[*time + 1].secondsSince(times_[*time]) : 0;
    laneEnd_ = event.start + event.seconds;
    trace_->add(std::move(event));
  }
}

void Stream::startClock() {
  if (trace_ == nullptr || origin_) return;
  const double now = trace_->now();
  recordTime();
  origin_ = now;
}

void Stream::recordTime() {
  if (recordedTimes_ == times_.size()) times_.emplace_back(true);
  record(times_[recordedTimes_]);
  ++recordedTimes_;
}

}  // namespace fibra::gpu
