#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace fibra {

/// While it lives, the last large `Buffer`s that this thread frees are kept for the next ones of
/// the same size. Fresh pages cost about as much as a sparse matrix-vector product that fills them.
class Recycler {
 public:
  explicit Recycler(std::size_t most = 1);
  ~Recycler();
  Recycler(const Recycler&) = delete;
  Recycler& operator=(const Recycler&) = delete;

  void keep(void* memory, std::size_t bytes);
  /// Null unless it has kept some of that size.
  void* take(std::size_t bytes);

 private:
  void makeRoom();

  Recycler* enclosing_;
  std::size_t most_;
  std::vector<std::pair<void*, std::size_t>> kept_;  ///< The oldest first.
};

}  // namespace fibra
