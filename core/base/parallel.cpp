#include "fibra/base/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "fibra/base/trace.hpp"

namespace fibra {
namespace {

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

void runTasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner());
}

}  // namespace

int availableThreads() { return tbb::this_task_arena::max_concurrency(); }

std::size_t threadIndex() { return std::max(tbb::this_task_arena::current_thread_index(), 0); }

void withThreads(int threads, const std::function<void()>& work) {
  const int available = availableThreads();
  tbb::task_arena(threads > 0 ? std::min(threads, available) : available).execute(work);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
  const OutsideScope outside;
  TraceScope* scope = outside.scope();
  if (scope == nullptr) return runTasks(count, task);

  Trace& trace = scope->trace();
  std::vector<ThreadPart> parts(count == 1 ? 1 : availableThreads());
  runTasks(count, [&](std::size_t index) {
    ThreadPart& part = parts[count == 1 ? 0 : threadIndex()];
    if (part.start < 0) part.start = trace.now();
    task(index);
    part.end = trace.now();
  });
  trace.addThreadParts(scope->event(), parts);
}

void parallelBlocks(std::size_t count, std::size_t blockSize,
                    const std::function<void(std::size_t, std::size_t)>& block) {
  parallelFor((count + blockSize - 1) / blockSize, [&](std::size_t index) {
    block(index * blockSize, std::min(count, (index + 1) * blockSize));
  });
}

}  // namespace fibra
