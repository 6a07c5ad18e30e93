#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include "fibra/base/trace.hpp"
#include "fibra/emulator/machine.hpp"

// At the lazy pace, work runs as late as CUDA's rules allow: only when the host waits for it, or
// for something that depends on it, and with the streams interleaved at random. So a missing wait
// gives a wrong answer.

using namespace fibra::emulator;

namespace {

/// One recording of an event.
struct Mark {
  cudaStream_t stream = nullptr;
  bool reached = false;
  double seconds = 0;
  Clock clock{};
};
using MarkPtr = std::shared_ptr<Mark>;

/// Has one of its first three members.
struct Step {
  std::optional<Work> work{};
  MarkPtr reaches{};
  MarkPtr awaits{};
  bool overlapped = false;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
struct CUstream_st {
  std::deque<Step> steps;
};

struct CUevent_st {
  bool timed = false;
  MarkPtr latest{};
};
// NOLINTEND(readability-identifier-naming)

namespace {

std::list<CUstream_st>& streams = *new std::list<CUstream_st>;  // Like the machine, it stays.
const fibra::Stopwatch deviceClock;
thread_local std::vector<std::string> ranges;  // NVTX's, which name the work in a finding.

MarkPtr markEnd(cudaStream_t stream) {
  auto mark = std::make_shared<Mark>(Mark{stream});
  if (watcher != nullptr) mark->clock = watcher->clockOf(stream);
  stream->steps.push_back({.reaches = mark});
  return mark;
}

/// The streams whose next step can run, and must before the marks are reached.
std::vector<cudaStream_t> streamsToAdvance(std::vector<MarkPtr> marks) {
  std::vector<cudaStream_t> found;
  for (std::size_t k = 0; k < marks.size(); ++k) {
    const MarkPtr mark = marks[k];
    if (mark->reached) continue;
    const auto blocked = [](const Step& step) { return step.awaits && !step.awaits->reached; };
    if (!blocked(mark->stream->steps.front())) found.push_back(mark->stream);
    for (auto step = mark->stream->steps.begin(); step->reaches != mark; ++step) {
      if (blocked(*step) && std::ranges::count(marks, step->awaits) == 0) {
        marks.push_back(step->awaits);
      }
    }
  }
  return found;
}

bool holdsUp(const Step& step);

/// Whether any work must still run before the mark is reached.
bool isPending(const MarkPtr& mark) {
  if (mark->reached) return false;
  const std::deque<Step>& steps = mark->stream->steps;
  return std::any_of(steps.begin(), std::ranges::find(steps, mark, &Step::reaches), holdsUp);
}

bool holdsUp(const Step& step) { return step.work || (step.awaits && isPending(step.awaits)); }

/// Notes the copies that a GPU could be making now beside a kernel.
void findOverlaps() {
  std::vector<Step*> free;
  for (CUstream_st& stream : streams) {
    const auto next = std::ranges::find_if(stream.steps, holdsUp);
    if (next != stream.steps.end() && next->work) free.push_back(&*next);
  }
  const auto computes = [](const Step* step) { return step->work->engine == Engine::Compute; };
  if (std::ranges::none_of(free, computes)) return;
  for (Step* step : free) {
    if (std::exchange(step->overlapped, true)) continue;
    if (step->work->engine == Engine::Upload) ++machine().usage.overlappedUploads;
    if (step->work->engine == Engine::Download) ++machine().usage.overlappedDownloads;
  }
}

/// After a fault nothing runs, not even once a test has revived the device.
void dropAllWork() {
  for (CUstream_st& stream : streams) {
    for (const Step& step : std::exchange(stream.steps, {})) {
      if (step.reaches) step.reaches->reached = true;
    }
  }
  if (watcher != nullptr) watcher->droppedAllWork();
}

void run(const Work& work) {
  if (watcher != nullptr) watcher->beginWork(work);
  work.run();
  if (watcher != nullptr) watcher->endWork(work);
}

void reach(const std::vector<MarkPtr>& marks) {
  for (auto ready = streamsToAdvance(marks); !ready.empty(); ready = streamsToAdvance(marks)) {
    std::deque<Step>& steps = ready[machine().draw(ready.size())]->steps;
    if (steps.front().work) findOverlaps();
    const Step step = std::move(steps.front());
    steps.pop_front();
    if (step.work) run(*step.work);
    if (step.reaches) {
      step.reaches->reached = true;
      step.reaches->seconds = deviceClock.seconds();
    }
    if (!machine().failure.empty()) dropAllWork();
  }
}

cudaError_t waitFor(const std::vector<MarkPtr>& marks) {
  reach(marks);
  if (watcher != nullptr && machine().failure.empty()) {
    for (const MarkPtr& mark : marks) watcher->hostWaited(mark->clock);
    if (!machine().failure.empty()) dropAllWork();
  }
  return machine().status();
}

}  // namespace

void fibra::emulator::enqueue(cudaStream_t stream, Work work) {
  if (watcher != nullptr)
    work.id = watcher->queued(stream, work, ranges.empty() ? "" : ranges.back());
  stream->steps.push_back({.work = std::move(work)});
  if (machine().settings.pace == Pace::Eager) reach({markEnd(stream)});
}

cudaError_t fibra::emulator::waitForDevice() {
  ++machine().usage.deviceWaits;
  std::vector<MarkPtr> ends;
  ends.reserve(streams.size());
  for (CUstream_st& stream : streams) ends.push_back(markEnd(&stream));
  return waitFor(ends);
}

int nvtxRangePushA(const char* name) {
  ranges.emplace_back(name);
  return static_cast<int>(ranges.size()) - 1;
}

int nvtxRangePop() {
  if (ranges.empty()) return -1;
  ranges.pop_back();
  return static_cast<int>(ranges.size());
}

cudaError_t cudaDeviceSynchronize() {
  const std::scoped_lock lock(machine().mutex);
  return waitForDevice();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().countCall(); status != cudaSuccess) return status;
  *stream = &streams.emplace_back();
  ++machine().usage.handles;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  reach({markEnd(stream)});
  if (watcher != nullptr) watcher->destroyed(stream);
  machine().usage.handles -= streams.remove_if([&](const auto& each) { return &each == stream; });
  return machine().status();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  ++machine().usage.hostWaits;
  return waitFor({markEnd(stream)});
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().status(); status != cudaSuccess) return status;
  if (watcher != nullptr && event->latest) watcher->streamWaits(stream, event->latest->clock);
  stream->steps.push_back({.awaits = event->latest});
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().countCall(); status != cudaSuccess) return status;
  *event = new CUevent_st{.timed = flags != cudaEventDisableTiming};
  ++machine().usage.handles;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const std::scoped_lock lock(machine().mutex);
  delete event;
  --machine().usage.handles;
  return machine().status();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().status(); status != cudaSuccess) return status;
  event->latest = markEnd(stream);
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const std::scoped_lock lock(machine().mutex);
  ++machine().usage.hostWaits;
  return event->latest ? waitFor({event->latest}) : machine().status();
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().status(); status != cudaSuccess) return status;
  for (const CUevent_st* event : {start, end}) {
    if (!event->timed || !event->latest || !event->latest->reached) {
      return refuse(cudaErrorInvalidValue, "an event has no time yet");
    }
  }
  *milliseconds = static_cast<float>(1e3 * (end->latest->seconds - start->latest->seconds));
  return cudaSuccess;
}
