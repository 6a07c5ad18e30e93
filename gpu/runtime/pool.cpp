#include "fibra/gpu/runtime/pool.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "fibra/gpu/runtime/check.hpp"

namespace fibra::gpu {
namespace {

constexpr std::size_t kMostIdleBlocks = 64;
constexpr std::uint64_t kMostIdlePinnedBytes = 128 << 20;

struct Block {
  void* address;
  std::uint64_t bytes;
};

/// The blocks of one place.
struct Shelf {
  std::list<Block> idle;  ///< The longest idle first.
  std::uint64_t idleBytes = 0;
  std::uint64_t usedBytes = 0;
  std::uint64_t mostIdleBytes = kMostIdlePinnedBytes;
  std::uint64_t ceiling = UINT64_MAX;

  /// Takes the oldest off the shelf until no more than so many are left.
  std::list<Block> evict(std::uint64_t bytes, std::size_t blocks) {
    std::list<Block> evicted;
    while (idleBytes > bytes || idle.size() > blocks) {
      idleBytes -= allocatedBytes(idle.front().bytes);
      evicted.splice(evicted.end(), idle, idle.begin());
    }
    return evicted;
  }
};

struct Pool {
  std::mutex mutex;
  std::array<Shelf, 2> shelves;
  std::vector<cudaStream_t> streams;
  std::array<std::vector<cudaEvent_t>, 2> events;  ///< Untimed and timed.
  std::map<cudaStream_t, std::thread::id> busy;

  Shelf& shelf(Place place) { return shelves[place == Place::Device ? 0 : 1]; }
};

/// The pool is never destroyed, as CUDA may have ended by then.
Pool& thePool() {
  static Pool& pool = *new Pool;
  return pool;
}

template <class Use>
auto withPool(Use use) {
  const std::scoped_lock lock(thePool().mutex);
  return use(thePool());
}

/// A failure here can only repeat an error that has been reported.
void release(Place place, const std::list<Block>& blocks) {
  for (const Block& block : blocks)
    place == Place::Device ? cudaFree(block.address) : cudaFreeHost(block.address);
}

std::list<Block> allIdle(Place place) {
  return withPool([&](Pool& pool) { return pool.shelf(place).evict(0, 0); });
}

template <class Handle>
Handle takeLast(std::vector<Handle>& handles) {
  if (handles.empty()) return nullptr;
  const Handle handle = handles.back();
  handles.pop_back();
  return handle;
}

}  // namespace

void* reuseBlock(Place place, std::uint64_t bytes) {
  return withPool([&](Pool& pool) -> void* {
    Shelf& shelf = pool.shelf(place);
    const auto found = std::ranges::find(shelf.idle, bytes, &Block::bytes);
    if (found == shelf.idle.end()) return nullptr;
    void* const address = found->address;
    shelf.idle.erase(found);
    shelf.idleBytes -= allocatedBytes(bytes);
    shelf.usedBytes += allocatedBytes(bytes);
    return address;
  });
}

void* allocateBlock(Place place, std::uint64_t bytes) {
  release(place, withPool([&](Pool& pool) {
            Shelf& shelf = pool.shelf(place);
            const std::uint64_t needed = shelf.usedBytes + allocatedBytes(bytes);
            return shelf.evict(shelf.ceiling - std::min(shelf.ceiling, needed), SIZE_MAX);
          }));
  void* address = nullptr;
  for (;;) {
    const cudaError_t status =
        place == Place::Device ? cudaMalloc(&address, bytes) : cudaMallocHost(&address, bytes);
    if (status != cudaErrorMemoryAllocation) {
      check(status, "allocating memory");
      break;
    }
    const std::list<Block> idle = allIdle(place);
    if (idle.empty()) return nullptr;
    release(place, idle);
  }
  withPool([&](Pool& pool) { pool.shelf(place).usedBytes += allocatedBytes(bytes); });
  return address;
}

void giveBlock(Place place, std::uint64_t bytes, void* address) noexcept {
  std::vector<cudaStream_t> own;
  const bool alone = withPool([&](const Pool& pool) {
    for (const auto& [stream, thread] : pool.busy) {
      if (thread == std::this_thread::get_id()) own.push_back(stream);
    }
    return own.size() == pool.busy.size();
  });
  for (cudaStream_t stream : own) cudaStreamSynchronize(stream);
  release(place, withPool([&](Pool& pool) {
            Shelf& shelf = pool.shelf(place);
            shelf.idle.push_back({address, bytes});
            shelf.idleBytes += allocatedBytes(bytes);
            shelf.usedBytes -= allocatedBytes(bytes);
            // Freeing would wait for the other jobs, so the last of them tidies up.
            return alone ? shelf.evict(shelf.mostIdleBytes, kMostIdleBlocks) : std::list<Block>();
          }));
}

void limitPool(std::optional<std::uint64_t> bytes) {
  withPool([&](Pool& pool) {
    Shelf& shelf = pool.shelf(Place::Device);
    shelf.ceiling =
        shelf.usedBytes + std::min(bytes.value_or(UINT64_MAX), UINT64_MAX - shelf.usedBytes);
  });
}

void setDeviceBytes(std::uint64_t bytes) {
  withPool([&](Pool& pool) { pool.shelf(Place::Device).mostIdleBytes = bytes / 4; });
}

std::uint64_t idleDeviceBytes() {
  return withPool([](Pool& pool) { return pool.shelf(Place::Device).idleBytes; });
}

cudaStream_t takeStream() {
  cudaStream_t stream = withPool([](Pool& pool) { return takeLast(pool.streams); });
  if (stream == nullptr)
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return stream;
}

void giveStream(cudaStream_t stream) noexcept {
  cudaStreamSynchronize(stream);
  withPool([&](Pool& pool) {
    pool.busy.erase(stream);
    pool.streams.push_back(stream);
  });
}

void setBusy(cudaStream_t stream, bool busy) {
  withPool([&](Pool& pool) {
    pool.busy.erase(stream);
    if (busy) pool.busy.emplace(stream, std::this_thread::get_id());
  });
}

cudaEvent_t takeEvent(bool timed) {
  cudaEvent_t event = withPool([&](Pool& pool) { return takeLast(pool.events[timed ? 1 : 0]); });
  if (event == nullptr) {
    check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
          "making an event");
  }
  return event;
}

void giveEvent(cudaEvent_t event, bool timed) noexcept {
  withPool([&](Pool& pool) { pool.events[timed ? 1 : 0].push_back(event); });
}

void emptyPool() {
  for (const Place place : {Place::Device, Place::Pinned}) release(place, allIdle(place));
  withPool([](Pool& pool) {
    for (cudaStream_t stream : std::exchange(pool.streams, {})) cudaStreamDestroy(stream);
    for (std::vector<cudaEvent_t>& events : pool.events) {
      for (cudaEvent_t event : std::exchange(events, {})) cudaEventDestroy(event);
    }
  });
}

}  // namespace fibra::gpu
