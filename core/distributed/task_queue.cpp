#include "fibra/distributed/task_queue.hpp"

#include <algorithm>

namespace fibra::distributed {

TaskQueue::TaskQueue(TileStore& store, Schedule schedule)
    : store_(store),
      schedule_(schedule),
      tasks_(store.tiling().tasksOf(store.team().rank(), schedule)) {}

std::optional<Task> TaskQueue::claim(Task task) {
  if (store_.left(task).size.entries == 0) return std::nullopt;
  if (schedule_ == Schedule::Steal) {
    // A tile of A has one counter, which deals out its j. The list names the tile once for each.
    const std::size_t across = store_.tiling().gridColumns;
    const std::uint64_t turn = store_.arena().fetchAndAdd(store_.counter({task.i, 0, task.k}), 1);
    if (turn >= across) return std::nullopt;
    task.j = (task.i + task.k + turn) % across;
  }
  if (store_.isEmpty(task)) return std::nullopt;
  if (schedule_ == Schedule::StealLocal && store_.arena().fetchAndAdd(store_.counter(task), 1) > 0)
    return std::nullopt;
  return task;
}

bool TaskQueue::turnToNext() {
  const Tiling& tiling = store_.tiling();
  const int self = store_.team().rank();
  if (!steals(schedule_) || visited_ + 1 == tiling.processes()) return false;
  if (visited_ == 0) store_.arena().replace(TileStore::drainedFlag(self), 1);
  const auto victim = static_cast<int>((self + ++visited_) % tiling.processes());
  tasks_ = tiling.tasksOf(victim, schedule_);
  place_ = 0;
  if (schedule_ == Schedule::StealLocal) {
    std::erase_if(tasks_, [&](const Task& task) {
      return tiling.ownerOfB(task) != self && tiling.ownerOfC(task) != self;
    });
  }
  if (!tasks_.empty() && store_.arena().read(TileStore::drainedFlag(victim)) != 0) tasks_.clear();
  // The owner works from the front, and so keeps what it has begun.
  std::ranges::reverse(tasks_);
  return true;
}

std::optional<Task> TaskQueue::next() {
  do {
    while (place_ < tasks_.size()) {
      if (const auto task = claim(tasks_[place_++])) return task;
    }
  } while (turnToNext());
  return std::nullopt;
}

double TaskQueue::progress() const {
  return visited_ > 0 ? 1 : static_cast<double>(place_) / static_cast<double>(tasks_.size());
}

}  // namespace fibra::distributed
