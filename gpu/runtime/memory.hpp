#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "fibra/base/buffer.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/gpu/runtime/pool.hpp"

namespace fibra::gpu {

/// Uninitialised memory from the pool. Freeing it waits for the work that this thread has queued.
class Memory {
 public:
  /// Throws `DoesNotFit`. `purpose` names the trace event: "factor". The trace must outlive it.
  Memory(Place place, std::uint64_t bytes, const std::string& purpose, Trace* trace);

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(address_.get());
  }
  std::uint64_t bytes() const { return address_.get_deleter().bytes; }

 private:
  struct Release {
    Place place;
    std::uint64_t bytes;
    Trace* trace;

    void operator()(void* address) const;
    void track(std::int64_t sign) const;
  };

  std::unique_ptr<void, Release> address_;
};

/// Null in place of `DoesNotFit`, for memory that the work can do without.
std::optional<Memory> spareMemory(Place place, std::uint64_t bytes, const std::string& purpose,
                                  Trace* trace);

/// Bytes that cross the link again and again, so they are pinned once and never staged. Where no
/// more can be pinned, they stay in ordinary memory, from which CUDA copies more slowly.
class StreamedBytes {
 public:
  StreamedBytes(Buffer<std::byte> bytes, Trace* trace);

  std::span<const std::byte> view() const {
    return pinned_ ? std::span<const std::byte>(pinned_->data(), pinned_->bytes()) : ordinary_;
  }

 private:
  std::optional<Memory> pinned_;
  Buffer<std::byte> ordinary_;
};

}  // namespace fibra::gpu
