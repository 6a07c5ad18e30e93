#include <algorithm>
#include <deque>
#include <list>
#include <memory>
#include <utility>

#include "fibra/base/trace.hpp"
#include "fibra/emulator/machine.hpp"

// Work runs as late as CUDA's rules allow: only when the host waits for it, or for something that
// depends on it, and with the streams interleaved at random. So a missing wait gives a wrong
// answer.

using namespace fibra::emulator;

namespace {

/// One recording of an event.
struct Mark {
  cudaStream_t stream = nullptr;
  bool reached = false;
  double seconds = 0;
};
using MarkPtr = std::shared_ptr<Mark>;

/// Has one of its first three members.
struct Step {
  std::function<void()> work{};
  MarkPtr reaches{};
  MarkPtr awaits{};
  Engine engine = Engine::Compute;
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

std::list<CUstream_st> streams;
const fibra::Stopwatch deviceClock;

MarkPtr markEnd(cudaStream_t stream) {
  auto mark = std::make_shared<Mark>(Mark{stream});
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
  if (std::ranges::count(free, Engine::Compute, &Step::engine) == 0) return;
  for (Step* step : free) {
    if (std::exchange(step->overlapped, true)) continue;
    if (step->engine == Engine::Upload) ++machine().usage.overlappedUploads;
    if (step->engine == Engine::Download) ++machine().usage.overlappedDownloads;
  }
}

void reach(const std::vector<MarkPtr>& marks) {
  for (auto ready = streamsToAdvance(marks); !ready.empty(); ready = streamsToAdvance(marks)) {
    std::deque<Step>& steps = ready[machine().draw(ready.size())]->steps;
    if (steps.front().work) findOverlaps();
    const Step step = std::move(steps.front());
    steps.pop_front();
    if (step.work) step.work();
    if (step.reaches) *step.reaches = {.reached = true, .seconds = deviceClock.seconds()};
  }
}

cudaError_t waitFor(const std::vector<MarkPtr>& marks) {
  reach(marks);
  std::string failure = std::exchange(machine().failure, {});
  return failure.empty() ? cudaSuccess : refuse(cudaErrorLaunchFailure, std::move(failure));
}

}  // namespace

void fibra::emulator::enqueue(cudaStream_t stream, std::function<void()> work, Engine engine) {
  stream->steps.push_back({.work = std::move(work), .engine = engine});
}

cudaError_t cudaDeviceSynchronize() {
  const std::scoped_lock lock(machine().mutex);
  ++machine().usage.deviceWaits;
  std::vector<MarkPtr> ends;
  ends.reserve(streams.size());
  for (CUstream_st& stream : streams) ends.push_back(markEnd(&stream));
  return waitFor(ends);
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
  machine().usage.handles -= streams.remove_if([&](const auto& each) { return &each == stream; });
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  ++machine().usage.hostWaits;
  return waitFor({markEnd(stream)});
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const std::scoped_lock lock(machine().mutex);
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
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  event->latest = markEnd(stream);
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const std::scoped_lock lock(machine().mutex);
  ++machine().usage.hostWaits;
  return event->latest ? waitFor({event->latest}) : cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const std::scoped_lock lock(machine().mutex);
  for (const CUevent_st* event : {start, end}) {
    if (!event->timed || !event->latest || !event->latest->reached) {
      return refuse(cudaErrorInvalidValue, "an event has no time yet");
    }
  }
  *milliseconds = static_cast<float>(1e3 * (end->latest->seconds - start->latest->seconds));
  return cudaSuccess;
}
