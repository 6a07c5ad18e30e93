#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

/// The calls that Fibra makes to TBB, on plain threads. ThreadSanitizer cannot see into TBB's
/// library, and would take each task that it hands over for a race.
// NOLINTBEGIN(readability-identifier-naming): the names are TBB's.
namespace tbb {

struct Membership {
  int threads = 3;
  int index = 0;
  bool inLoop = false;
};
inline thread_local Membership membership;

namespace this_task_arena {
inline int max_concurrency() { return membership.threads; }
inline int current_thread_index() { return membership.index; }
}  // namespace this_task_arena

/// Calls `work` as a member of another team.
template <class Work>
void runAs(Membership member, const Work& work) {
  struct Restore {
    Membership before;
    ~Restore() { membership = before; }
  } const restore{std::exchange(membership, member)};
  work();
}

struct task_arena {
  explicit task_arena(int count) : threads(count) {}
  template <class Work>
  void execute(const Work& work) const {
    runAs({threads}, work);
  }
  int threads;
};

/// Calls `work` on each thread of the team, but within a loop on the caller's alone.
template <class Work>
void onEachThread(const Work& work) {
  if (membership.inLoop) return work();
  const int threads = membership.threads;
  std::vector<std::exception_ptr> errors(threads);
  const auto run = [&](int index) {
    try {
      runAs({threads, index, true}, work);
    } catch (...) {
      errors[index] = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (int index = 1; index < threads; ++index) others.emplace_back(run, index);
    run(0);
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

struct simple_partitioner {};

/// A thread's tasks are fixed, so that they are spread even where one thread could do all.
template <class Task>
void parallel_for(std::size_t first, std::size_t end, const Task& task, simple_partitioner) {
  const bool nested = membership.inLoop;
  onEachThread([&] {
    const std::size_t step = nested ? 1 : membership.threads;
    for (std::size_t k = first + (nested ? 0 : membership.index); k < end; k += step) task(k);
  });
}

template <class Count>
struct blocked_range {
  blocked_range(Count from, Count to) : first(from), last(to) {}
  Count begin() const { return first; }
  Count first;
  Count last;
};

template <class Task>
void parallel_for(blocked_range<std::size_t> range, const Task& task, simple_partitioner) {
  const auto one = [&](std::size_t k) { task(blocked_range(k, k + 1)); };
  parallel_for(range.first, range.last, one, {});
}

template <class Range, class Less>
void parallel_sort(Range range, Less less) {
  std::sort(range.begin(), range.end(), less);
}

enum class filter_mode { serial_in_order, parallel };

struct flow_control {
  void stop() { stopped = true; }
  bool stopped = false;
};

template <class... Stages>
struct Filters {
  template <class Next>
  Filters<Stages..., Next> operator&(const Filters<Next>& next) const {
    return {std::tuple_cat(stages, next.stages)};
  }
  std::tuple<Stages...> stages;
};

template <class In, class Out, class Stage>
Filters<Stage> make_filter(filter_mode, Stage stage) {
  return {{stage}};
}

/// A serial stage, a parallel one and a serial one. Each thread carries one item at a time.
template <class Read, class Work, class Collect>
void parallel_pipeline(std::size_t /*items*/, const Filters<Read, Work, Collect>& filters) {
  const auto& [read, work, collect] = filters.stages;
  std::mutex reading;
  flow_control flow;
  std::size_t started = 0;
  std::mutex collecting;
  std::condition_variable turn;
  std::size_t collected = 0;
  std::atomic<bool> failed = false;

  const auto carryOne = [&] {
    std::unique_lock input(reading);
    if (flow.stopped || failed) return false;
    const auto item = read(flow);
    if (flow.stopped) return false;
    const std::size_t place = started++;
    input.unlock();
    const auto result = work(item);
    std::unique_lock output(collecting);
    turn.wait(output, [&] { return collected == place || failed; });
    if (failed) return false;
    collect(result);
    ++collected;
    turn.notify_all();
    return true;
  };
  onEachThread([&] {
    try {
      while (carryOne()) {
      }
    } catch (...) {
      const std::scoped_lock output(collecting);
      failed = true;
      turn.notify_all();
      throw;
    }
  });
}

}  // namespace tbb
// NOLINTEND(readability-identifier-naming)
