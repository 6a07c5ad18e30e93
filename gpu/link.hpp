#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/gpu/mirrors.hpp"
#include "fibra/gpu/runtime/stream.hpp"

namespace fibra::gpu {

/// The way between ordinary host memory and the device: in each direction a stream, and a ring of
/// pinned chunks. The host's threads convert one chunk while others cross.
class Link {
 public:
  /// Converts the bytes from `begin` up to `end` of an array, whose place in the chunk is given.
  /// It is called for several parts at once.
  using Convert = std::function<void(std::uint64_t begin, std::uint64_t end, std::byte* staged)>;

  /// With `mirrors`, an array that they hold is copied within the device, and one that they are to
  /// keep is copied to them as it passes.
  Link(const Device& device, Trace* trace, Mirrors* mirrors = nullptr);

  /// `pack(first, last, staged)` has written all elements on return. `what` names trace events.
  template <class T, class Pack>
  void send(T* to, std::uint64_t count, const char* what, Pack pack) {
    sendBytes(reinterpret_cast<std::byte*>(to), count * sizeof(T), what, inItems<T>(1, pack));
  }
  template <class T, class From>
  void send(T* to, std::span<const From> from, const char* what) {
    const std::uint64_t bytes = from.size() * sizeof(T);
    if (const T* kept = keptCopy<T>(from)) return up_.copy(to, kept, bytes, kKeptName);
    send(to, from.size(), what, [&](std::uint64_t begin, std::uint64_t end, T* staged) {
      std::copy(from.data() + begin, from.data() + end, staged);
    });
    if (T* place = placeToKeep<T>(from)) up_.copy(place, to, bytes, kKeptName);
  }

  /// `unpack(first, last, staged)` is called later, by `finish` at the latest, but after that of
  /// every earlier array.
  template <class T, class Unpack>
  void fetch(const T* from, std::uint64_t count, const char* what, const Unpack& unpack) {
    fetchRows(from, count, 1, what, unpack);
  }
  /// Fetches whole rows, which must each fit a chunk.
  template <class T, class Unpack>
  void fetchRows(const T* from, std::uint64_t rows, std::uint64_t stride, const char* what,
                 const Unpack& unpack) {
    fetchBytes(reinterpret_cast<const std::byte*>(from), rows, stride * sizeof(T), what,
               inItems<T>(stride, unpack));
  }
  template <class T, class To>
  void fetch(const T* from, std::span<To> to, const char* what) {
    if (T* place = placeToKeep<T>(to)) down_.copy(place, from, to.size() * sizeof(T), kKeptName);
    fetch(from, to.size(), what, [to](std::uint64_t begin, std::uint64_t end, const T* staged) {
      std::copy(staged, staged + (end - begin), to.data() + begin);
    });
  }

  /// As `Mirrors::find` and `Mirrors::extend`, for a caller that packs the elements itself.
  template <class T, class Host>
  const T* keptCopy(std::span<Host> part) {
    return static_cast<const T*>(mirrors_ != nullptr ? mirrors_->find(HostArray(part)) : nullptr);
  }
  template <class T, class Host>
  T* placeToKeep(std::span<Host> part) {
    return static_cast<T*>(mirrors_ != nullptr ? mirrors_->extend(HostArray(part)) : nullptr);
  }
  static constexpr const char* kKeptName = "Copy kept operand";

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
  static Convert inItems(std::uint64_t elements, const Function& function) {
    return [function, bytes = elements * sizeof(T)](std::uint64_t begin, std::uint64_t end,
                                                    std::byte* staged) {
      function(begin / bytes, end / bytes, reinterpret_cast<T*>(staged));
    };
  }

  void sendBytes(std::byte* to, std::uint64_t bytes, const char* what, const Convert& pack);
  void fetchBytes(const std::byte* from, std::uint64_t items, std::uint64_t itemBytes,
                  const char* what, const Convert& unpack);
  /// The ring's oldest chunk, once it is free.
  Chunk& nextOf(std::vector<Chunk>& ring);
  void convertChunk(std::string name, const Convert& convert, std::uint64_t first,
                    std::uint64_t bytes, std::uint64_t itemBytes, std::byte* staging) const;

  Trace* trace_;
  Mirrors* mirrors_;
  std::stop_token stop_;
  std::uint64_t chunkBytes_;
  Memory pinned_;
  Stream up_;
  Stream down_;
  std::vector<Chunk> outgoing_;
  std::vector<Chunk> incoming_;
};

}  // namespace fibra::gpu
