#include "fibra/gpu/runtime/stream.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <utility>

#include "fibra/gpu/runtime/check.hpp"

namespace fibra::gpu {
namespace {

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

Event::Event(bool timed) : handle_(nullptr, [](cudaEvent_t event) { cudaEventDestroy(event); }) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
        "making an event");
  handle_.reset(event);
}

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
      handle_(nullptr, [](cudaStream_t stream) {
        cudaStreamSynchronize(stream);
        cudaStreamDestroy(stream);
      }) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  handle_.reset(stream);
}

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
  const NvtxRange range(event.name);
  if (trace_ == nullptr) return enqueue(handle_.get());
  startClock();
  recordTime(2 * pending_.size() + 1);
  enqueue(handle_.get());
  recordTime(2 * pending_.size() + 2);
  pending_.push_back(std::move(event));
}

void Stream::markSkipped(std::size_t first, std::size_t last) {
  for (std::size_t k = first; k < last; ++k) pending_[k] = {.name = "Skipped kernel"};
}

void Stream::record(const Event& event) {
  check(cudaEventRecord(event.handle(), handle_.get()), "recording an event");
}

void Stream::wait(const Event& event) {
  startClock();
  check(cudaStreamWaitEvent(handle_.get(), event.handle(), 0), "ordering its streams");
}

void Stream::synchronize() {
  std::vector<TraceEvent> events = std::exchange(pending_, {});
  const double origin = std::exchange(origin_, std::nullopt).value_or(0);
  check(cudaStreamSynchronize(handle_.get()), "computing");
  for (std::size_t k = 0; k < events.size(); ++k) {
    TraceEvent& event = events[k];
    const Event& start = times_[2 * k + 1];
    event.lane = lane_;
    // The two clocks differ by the queue's delay, and CUDA rounds its times.
    event.start = std::max(laneEnd_, origin + start.secondsSince(times_[0]));
    event.seconds = times_[2 * k + 2].secondsSince(start);
    laneEnd_ = event.start + event.seconds;
    trace_->add(std::move(event));
  }
}

void Stream::startClock() {
  if (trace_ == nullptr || origin_) return;
  const double now = trace_->now();
  recordTime(0);
  origin_ = now;
}

void Stream::recordTime(std::size_t index) {
  if (index == times_.size()) times_.emplace_back(true);
  record(times_[index]);
}

}  // namespace fibra::gpu
