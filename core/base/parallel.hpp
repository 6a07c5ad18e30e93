#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>

namespace fibra {

/// The threads that the calling code may use: all of the machine's, or those of `withThreads`.
int availableThreads();

/// Below `availableThreads()`, and different for tasks of one loop that run at the same time.
std::size_t threadIndex();

/// Runs `work` with at most `threads` threads for its parallel loops; 0 means all.
void withThreads(int threads, const std::function<void()>& work);

/// Calls `task(0)` … `task(count − 1)`, in any order and on any threads. Rethrows an exception.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls `block(begin, end)` for the consecutive blocks of `blockSize` that cover [0, count).
void parallelBlocks(std::size_t count, std::size_t blockSize,
                    const std::function<void(std::size_t, std::size_t)>& block);

/// For work that can be thrown away half done. While it lives, and once `stop` is requested, the
/// parallel loops that this thread starts throw `Stopped` in place of their next task.
class StopScope {
 public:
  explicit StopScope(std::stop_token stop);
  ~StopScope();
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

  /// Does the same within a task that is long itself. Outside any scope it does nothing.
  static void check();

 private:
  std::stop_token stop_;
  const std::stop_token* enclosing_;
};

/// Calls `step(0)` … `step(count − 1)` in order on this thread, and heeds its `StopScope`.
template <class Step>
void stoppableFor(std::size_t count, Step step) {
  constexpr std::size_t kStepsUnchecked = 1 << 16;
  for (std::size_t k = 0; k < count;) {
    StopScope::check();
    for (const std::size_t end = count - k > kStepsUnchecked ? k + kStepsUnchecked : count;
         k < end;)
      step(k++);
  }
}

}  // namespace fibra
