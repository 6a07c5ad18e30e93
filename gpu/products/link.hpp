#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/gpu/runtime/memory.hpp"
#include "fibra/gpu/runtime/stream.hpp"

namespace fibra::gpu {

/// The way between ordinary host memory and the device: in each direction a stream, and a ring of
/// pinned chunks. The host's threads convert one chunk while others cross.
class Link {
 public:
  /// Converts the bytes from `begin` up to `end` of an array, whose place in the chunk is given.
  /// It is called for several parts at once.
  using Convert = std::function<void(std::uint64_t begin, std::uint64_t end, std::byte* staged)>;

  /// Pins little if no array is larger than `largestBytes`.
  Link(std::uint64_t largestBytes, const Device& device, Trace* trace);

  /// `pack(first, last, staged)` has written all elements on return. `what` names trace events.
  template <class T, class Pack>
  void send(T* to, std::uint64_t count, const char* what, Pack pack) {
    sendBytes(reinterpret_cast<std::byte*>(to), count * sizeof(T), what, inElements<T>(pack));
  }
  template <class T, class From>
  void send(T* to, std::span<const From> from, const char* what) {
    send(to, from.size(), what, [&](std::uint64_t begin, std::uint64_t end, T* staged) {
      std::copy(from.data() + begin, from.data() + end, staged);
    });
  }

  /// `unpack(first, last, staged)` is called later, by `finish` at the latest, but after that of
  /// every earlier array.
  template <class T, class Unpack>
  void fetch(const T* from, std::uint64_t count, const char* what, const Unpack& unpack) {
    fetchBytes(reinterpret_cast<const std::byte*>(from), count * sizeof(T), what,
               inElements<T>(unpack));
  }
  template <class T, class To>
  void fetch(const T* from, std::span<To> to, const char* what) {
    fetch(from, to.size(), what, [to](std::uint64_t begin, std::uint64_t end, const T* staged) {
      std::copy(staged, staged + (end - begin), to.data() + begin);
    });
  }

  /// From now on a stop is heeded between chunks. What was left to unpack is forgotten.
  void start(const Job& job);
  /// Unpacks all that was fetched.
  void finish();

  Stream& up() { return up_; }
  Stream& down() { return down_; }

 private:
  struct Chunk {
    std::byte* staging = nullptr;
    Event crossed{};
    std::function<void()> unpack{};
  };

  template <class T, class Function>
  static Convert inElements(const Function& function) {
    return [function](std::uint64_t begin, std::uint64_t end, std::byte* staged) {
      function(begin / sizeof(T), end / sizeof(T), reinterpret_cast<T*>(staged));
    };
  }

  void sendBytes(std::byte* to, std::uint64_t bytes, const char* what, const Convert& pack);
  void fetchBytes(const std::byte* from, std::uint64_t bytes, const char* what,
                  const Convert& unpack);
  /// The ring's oldest chunk, once it is free.
  Chunk& nextOf(std::vector<Chunk>& ring);
  void convertChunk(std::string name, const Convert& convert, std::uint64_t first,
                    std::uint64_t bytes, std::byte* staging) const;

  Trace* trace_;
  std::stop_token stop_;
  std::uint64_t chunkBytes_;
  Memory pinned_;
  Stream up_;
  Stream down_;
  std::vector<Chunk> outgoing_;
  std::vector<Chunk> incoming_;
};

}  // namespace fibra::gpu
