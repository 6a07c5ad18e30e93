#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fibra/base/buffer.hpp"

namespace fibra::distributed {

using Counts = std::vector<std::uint64_t>;

template <class T>
std::span<std::byte> bytesOf(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

/// Some processes, and what they do together. A failure within MPI ends them all. So must an
/// exception in one of them, as the others would wait for it for ever.
class Team {
 public:
  /// All processes. MPI must have been started.
  Team();
  /// Those of `whole` that give the same `group`, in their order.
  Team(const Team& whole, int group);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  std::size_t size() const { return size_; }
  bool isRoot() const { return rank_ == 0; }
  std::size_t sizeOnHost() const { return sizeOnHost_; }

  void barrier() const;
  /// A barrier that is entered at once. The function says whether all have entered it.
  std::function<bool()> beginBarrier() const;
  /// A barrier for a long wait, which leaves the processor to others.
  void restUntilAllCame() const;
  void sum(std::span<double> values) const;
  void sum(std::span<std::uint64_t> values) const;
  std::uint64_t sumOnHost(std::uint64_t value) const;

  void broadcast(std::span<std::byte> bytes, int from = 0) const;
  void broadcast(std::string& text) const;
  /// Each gives as many bytes, and gets those of all.
  void allGather(std::span<const std::byte> own, std::span<std::byte> all) const;
  /// From what this process has for each, what each has for it.
  Counts exchange(const Counts& outgoing) const;
  /// Sends each process its part of `from`, and takes its part of `to`. The counts are in units
  /// of `unit` bytes, and the parts lie in the processes' order.
  void exchange(const void* from, const Counts& outgoing, void* to, const Counts& incoming,
                std::size_t unit) const;

  /// One process's bytes, on the root. Only these two need call.
  Buffer<std::byte> handToRoot(int from, Buffer<std::byte> bytes) const;

 private:
  void measure();

  MPI_Comm handle_ = MPI_COMM_NULL;
  MPI_Comm host_ = MPI_COMM_NULL;
  int rank_ = 0;
  std::size_t size_ = 1;
  std::size_t sizeOnHost_ = 1;
};

/// Starts MPI, for calls from this thread alone, and ends it.
class Session {
 public:
  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Ends all processes.
  [[noreturn]] static void abort();
};

}  // namespace fibra::distributed
