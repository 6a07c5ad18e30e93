#include "fibra/gpu/products/link.hpp"

#include <utility>

#include "fibra/base/parallel.hpp"

namespace fibra::gpu {
namespace {

constexpr std::uint64_t kMostChunkBytes = 4 << 20;
constexpr std::uint64_t kTaskBytes = 256 << 10;
constexpr std::size_t kRingChunks = 4;

}  // namespace

Link::Link(std::uint64_t largestBytes, const Device& device, Trace* trace)
    : trace_(trace),
      chunkBytes_(allocatedBytes(std::clamp<std::uint64_t>(largestBytes, 1, kMostChunkBytes))),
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
                        std::uint64_t bytes, std::byte* staging) const {
  const TraceScope scope(trace_,
                         {.name = std::move(name), .kind = EventKind::Copy, .bytes = bytes});
  parallelBlocks(bytes, kTaskBytes, [&](std::size_t begin, std::size_t end) {
    convert(first + begin, first + end, staging + begin);
  });
}

void Link::sendBytes(std::byte* to, std::uint64_t bytes, const char* what, const Convert& pack) {
  for (std::uint64_t first = 0; first < bytes; first += chunkBytes_) {
    const std::uint64_t part = std::min(chunkBytes_, bytes - first);
    const Chunk& chunk = nextOf(outgoing_);
    convertChunk(std::string("Stage ") + what, pack, first, part, chunk.staging);
    up_.upload(to + first, chunk.staging, part, std::string("Upload ") + what);
    up_.record(chunk.crossed);
  }
}

void Link::fetchBytes(const std::byte* from, std::uint64_t bytes, const char* what,
                      const Convert& unpack) {
  for (std::uint64_t first = 0; first < bytes; first += chunkBytes_) {
    const std::uint64_t part = std::min(chunkBytes_, bytes - first);
    Chunk& chunk = nextOf(incoming_);
    down_.download(chunk.staging, from + first, part, std::string("Download ") + what);
    down_.record(chunk.crossed);
    chunk.unpack = [=, this, staging = chunk.staging] {
      convertChunk(std::string("Unpack ") + what, unpack, first, part, staging);
    };
  }
}

}  // namespace fibra::gpu
