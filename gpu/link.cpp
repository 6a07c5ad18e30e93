#include "fibra/gpu/link.hpp"

#include <utility>

#include "fibra/base/parallel.hpp"

namespace fibra::gpu {
namespace {

constexpr std::uint64_t kTaskBytes = 256 << 10;
constexpr std::size_t kRingChunks = 4;

}  // namespace

// Every link has a ring of the same size, so the pool gives each the ring of the one before.
Link::Link(const Device& device, Trace* trace, Mirrors* mirrors)
    : trace_(trace),
      mirrors_(mirrors),
      chunkBytes_(device.chunkBytes()),
      pinned_(Place::Pinned, 2 * kRingChunks * chunkBytes_, "staging buffers", trace),
      up_(device, trace, 3),
      down_(device, trace, 4) {
  for (std::size_t k = 0; k < 2 * kRingChunks; ++k) {
    (k < kRingChunks ? outgoing_ : incoming_).push_back({pinned_.data() + k * chunkBytes_});
  }
}

void Link::start(const Job& job) {
  stop_ = job.stop;
  for (Chunk& chunk : incoming_) chunk.unpack = nullptr;
}

void Link::finish() {
  for (std::size_t k = 0; k < kRingChunks; ++k) nextOf(incoming_);
}

Link::Chunk& Link::nextOf(std::vector<Chunk>& ring) {
  if (stop_.stop_requested()) throw Stopped();
  std::rotate(ring.begin(), ring.begin() + 1, ring.end());
  Chunk& chunk = ring.back();
  chunk.crossed.synchronize();
  if (chunk.unpack) std::exchange(chunk.unpack, nullptr)();
  return chunk;
}

void Link::convertChunk(std::string name, const Convert& convert, std::uint64_t first,
                        std::uint64_t bytes, std::uint64_t itemBytes, std::byte* staging) const {
  const TraceScope scope(trace_,
                         {.name = std::move(name), .kind = EventKind::Copy, .bytes = bytes});
  parallelBlocks(bytes, (kTaskBytes + itemBytes - 1) / itemBytes * itemBytes,
                 [&](std::size_t begin, std::size_t end) {
                   convert(first + begin, first + end, staging + begin);
                 });
}

void Link::sendBytes(std::byte* to, std::uint64_t bytes, const char* what, const Convert& pack) {
  for (std::uint64_t first = 0; first < bytes; first += chunkBytes_) {
    const std::uint64_t part = std::min(chunkBytes_, bytes - first);
    const Chunk& chunk = nextOf(outgoing_);
    convertChunk(std::string("Stage ") + what, pack, first, part, 1, chunk.staging);
    up_.upload(to + first, chunk.staging, part, std::string("Upload ") + what);
    up_.record(chunk.crossed);
  }
}

void Link::fetchBytes(const std::byte* from, std::uint64_t items, std::uint64_t itemBytes,
                      const char* what, const Convert& unpack) {
  if (itemBytes > chunkBytes_)
    throw DoesNotFit("A row is too long for the GPU's link. Lower the rank.");
  const std::uint64_t bytes = items * itemBytes;
  const std::uint64_t step = chunkBytes_ / itemBytes * itemBytes;
  for (std::uint64_t first = 0; first < bytes; first += step) {
    const std::uint64_t part = std::min(step, bytes - first);
    Chunk& chunk = nextOf(incoming_);
    down_.download(chunk.staging, from + first, part, std::string("Download ") + what);
    down_.record(chunk.crossed);
    chunk.unpack = [=, this, staging = chunk.staging] {
      convertChunk(std::string("Unpack ") + what, unpack, first, part, itemBytes, staging);
    };
  }
}

}  // namespace fibra::gpu
