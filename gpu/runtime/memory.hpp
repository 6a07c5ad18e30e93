#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "fibra/base/trace.hpp"

namespace fibra::gpu {

/// What a buffer of this size takes of the device, where allocations start at multiples of 256.
constexpr std::uint64_t allocatedBytes(std::uint64_t bytes) { return (bytes + 255) / 256 * 256; }
constexpr std::uint64_t largestBufferIn(std::uint64_t bytes) { return bytes / 256 * 256; }

enum class Place {
  Device,
  Pinned,  ///< Host memory that the GPU copies to and from while the host goes on.
};

/// Uninitialised memory. Freeing it waits for the device, so no queued work can outlive it.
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

}  // namespace fibra::gpu
