#include "fibra/base/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <memory_resource>
#include <utility>

#include "fibra/base/error.hpp"
#include "fibra/base/trace.hpp"

namespace fibra {
namespace {

thread_local const std::stop_token* heededStop = nullptr;

class Heeding {
 public:
  explicit Heeding(const std::stop_token* stop) : before_(std::exchange(heededStop, stop)) {}
  ~Heeding() { heededStop = before_; }
  Heeding(const Heeding&) = delete;
  Heeding& operator=(const Heeding&) = delete;

 private:
  const std::stop_token* before_;
};

/// Hides the thread's trace scope, so that loops within a loop are timed as part of it.
class OutsideScope {
 public:
  OutsideScope() = default;
  ~OutsideScope() { TraceScope::exchangeInnermost(scope_); }
  OutsideScope(const OutsideScope&) = delete;
  OutsideScope& operator=(const OutsideScope&) = delete;

  TraceScope* scope() const { return scope_; }

 private:
  TraceScope* scope_ = TraceScope::exchangeInnermost(nullptr);
};

/// Over in about 0.1 ms, of which timing its threads would take several percent.
bool isBrief(const TraceEvent& step) {
  constexpr std::uint64_t kBriefWork = 4 << 20;
  return step.bytes > 0 && step.bytes < kBriefWork && step.flops < kBriefWork;
}

/// Each line of memory that the threads share costs a tiny loop a tenth of a microsecond, so the
/// parts are on the stack where they fit, and the tasks carry the rest by value.
void runTimed(std::size_t count, const std::function<void(std::size_t)>& task, TraceScope& scope) {
  constexpr std::size_t kStackThreads = 64;
  alignas(ThreadPart) std::byte stack[kStackThreads * sizeof(ThreadPart)];
  std::pmr::monotonic_buffer_resource memory(stack, sizeof stack);
  std::pmr::vector<ThreadPart> parts(availableThreads(), &memory);
  const auto timed = [&task, all = parts.data(),
                      clock = scope.trace().clock()](const tbb::blocked_range<std::size_t>& range) {
    const double start = clock.seconds();
    task(range.begin());
    ThreadPart& part = all[threadIndex()];
    part = {part.start < 0 ? start : part.start, clock.seconds()};
  };
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count), timed, tbb::simple_partitioner());
  scope.trace().addThreadParts(scope.event(), parts);
  double busiest = 0;
  for (const auto& [start, end] : parts) {
    const double busy = start < 0 ? 0 : end - start;
    busiest = std::max(busiest, busy);
    scope.event().meanBusySeconds += busy / static_cast<double>(parts.size());
  }
  scope.event().busiestSeconds += busiest;
}

void runLoop(std::size_t count, const std::function<void(std::size_t)>& task) {
  const OutsideScope outside;
  if (count == 1) return task(0);
  if (outside.scope() != nullptr && !isBrief(outside.scope()->event()))
    return runTimed(count, task, *outside.scope());
  tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner());
}

}  // namespace

StopScope::StopScope(std::stop_token stop)
    : stop_(std::move(stop)), enclosing_(std::exchange(heededStop, &stop_)) {}

StopScope::~StopScope() { heededStop = enclosing_; }

void StopScope::check() {
  if (heededStop != nullptr && heededStop->stop_requested()) throw Stopped();
}

int availableThreads() { return tbb::this_task_arena::max_concurrency(); }

std::size_t threadIndex() { return std::max(tbb::this_task_arena::current_thread_index(), 0); }

void withThreads(int threads, const std::function<void()>& work) {
  const int available = availableThreads();
  tbb::task_arena(threads > 0 ? std::min(threads, available) : available).execute(work);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
  const std::stop_token* stop = heededStop;
  if (stop == nullptr) return runLoop(count, task);
  // While it waits, this thread may run the tasks of a loop that must not be cut short.
  const Heeding none(nullptr);
  runLoop(count, [stop, &task](std::size_t index) {
    const Heeding heeding(stop);
    StopScope::check();
    task(index);
  });
}

void parallelBlocks(std::size_t count, std::size_t blockSize,
                    const std::function<void(std::size_t, std::size_t)>& block) {
  parallelFor((count + blockSize - 1) / blockSize, [&](std::size_t index) {
    block(index * blockSize, std::min(count, (index + 1) * blockSize));
  });
}

}  // namespace fibra
