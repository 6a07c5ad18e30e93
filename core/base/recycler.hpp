#pragma once

#include <cstddef>

namespace fibra {

/// While it lives, the last large `Buffer` that this thread frees is kept for the next one, if that
/// has the same size. Fresh pages cost about as much as a sparse matrix-vector product that fills
/// them.
class Recycler {
 public:
  Recycler();
  ~Recycler();
  Recycler(const Recycler&) = delete;
  Recycler& operator=(const Recycler&) = delete;

  /// Keeps this memory, which may be null, and returns what it kept if that has `wanted` bytes.
  void* exchange(void* memory, std::size_t bytes, std::size_t wanted);

 private:
  Recycler* enclosing_;
  void* memory_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace fibra
