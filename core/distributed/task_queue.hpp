#pragma once

#include "fibra/distributed/tile_store.hpp"

namespace fibra::distributed {

/// Hands a process its products, leaving out those with an empty tile. With stealing, each is first
/// claimed by a fetch-and-add at the owner of its tile of A, and the others' follow its own.
class TaskQueue {
 public:
  TaskQueue(TileStore& store, Schedule schedule);

  std::optional<Task> next();
  /// The share of its own products that are handed out or taken by others.
  double progress() const;

 private:
  std::optional<Task> claim(Task task);
  /// Lists what can be stolen from the next process. Returns false after the last.
  bool turnToNext();

  TileStore& store_;
  Schedule schedule_;
  std::vector<Task> tasks_;
  std::size_t place_ = 0;
  std::size_t visited_ = 0;  ///< Other processes.
};

}  // namespace fibra::distributed
