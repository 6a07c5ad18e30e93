#pragma once

#include <cstdint>
#include <optional>

// CUDA's handles point to these.
struct CUevent_st;   // NOLINT(readability-identifier-naming)
struct CUstream_st;  // NOLINT(readability-identifier-naming)

/// The device's memory, pinned memory, streams and events that jobs have given back, for the next
/// job to take. Making them anew takes milliseconds, and freeing memory waits for every job on the
/// device. Any thread may call these.
namespace fibra::gpu {

/// What a buffer of this size takes of the device, where allocations start at multiples of 256.
constexpr std::uint64_t allocatedBytes(std::uint64_t bytes) { return (bytes + 255) / 256 * 256; }
constexpr std::uint64_t largestBufferIn(std::uint64_t bytes) { return bytes / 256 * 256; }

enum class Place {
  Device,
  Pinned,  ///< Host memory that the GPU copies to and from while the host goes on.
};

/// An idle block of just this size, or null.
void* reuseBlock(Place place, std::uint64_t bytes);
/// A new block, for which idle ones make way. Null if there is no memory even so.
void* allocateBlock(Place place, std::uint64_t bytes);
/// Waits for the work that this thread has queued, which may still use the block.
void giveBlock(Place place, std::uint64_t bytes, void* address) noexcept;

/// From now on, idle blocks make way before the pool holds more than so many bytes of the device
/// beyond those that are in use now.
void limitPool(std::optional<std::uint64_t> bytes);
/// The pool leaves at most a quarter of them idle.
void setDeviceBytes(std::uint64_t bytes);
std::uint64_t idleDeviceBytes();

CUstream_st* takeStream();
/// Waits for its work.
void giveStream(CUstream_st* stream) noexcept;
/// Notes that this thread has queued work on the stream, or that it has been waited for.
void setBusy(CUstream_st* stream, bool busy);

CUevent_st* takeEvent(bool timed);
void giveEvent(CUevent_st* event, bool timed) noexcept;

/// Hands all that is idle back to CUDA.
void emptyPool();

}  // namespace fibra::gpu
