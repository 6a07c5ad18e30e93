#include "fibra/distributed/team.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <thread>

namespace fibra::distributed {
namespace {

/// MPI counts in an int.
void inPieces(std::uint64_t bytes, const std::function<void(std::uint64_t at, int count)>& piece) {
  constexpr std::uint64_t kMost = 1 << 30;
  for (std::uint64_t at = 0; at < bytes; at += kMost)
    piece(at, static_cast<int>(std::min(kMost, bytes - at)));
}

}  // namespace

Team::Team() {
  MPI_Comm_dup(MPI_COMM_WORLD, &handle_);
  measure();
}

Team::Team(const Team& whole, int group) {
  MPI_Comm_split(whole.handle_, group, whole.rank_, &handle_);
  measure();
}

void Team::measure() {
  int size = 0;
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size);
  size_ = size;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host_);
  MPI_Comm_size(host_, &size);
  sizeOnHost_ = size;
}

Team::~Team() {
  if (std::uncaught_exceptions() > 0) return;
  MPI_Comm_free(&host_);
  MPI_Comm_free(&handle_);
}

void Team::barrier() const { MPI_Barrier(handle_); }

std::function<bool()> Team::beginBarrier() const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle_, &request);
  return [request]() mutable {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  };
}

void Team::restUntilAllCame() const {
  for (const auto allCame = beginBarrier(); !allCame();)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void Team::sum(std::span<double> values) const {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                handle_);
}

void Team::sum(std::span<std::uint64_t> values) const {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_UINT64_T, MPI_SUM,
                handle_);
}

std::uint64_t Team::sumOnHost(std::uint64_t value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, host_);
  return value;
}

void Team::broadcast(std::span<std::byte> bytes, int from) const {
  inPieces(bytes.size(), [&](std::uint64_t at, int count) {
    MPI_Bcast(&bytes[at], count, MPI_BYTE, from, handle_);
  });
}

void Team::broadcast(std::string& text) const {
  std::uint64_t size = text.size();
  broadcast(bytesOf(size));
  text.resize(size);
  broadcast(std::as_writable_bytes(std::span(text)));
}

void Team::allGather(std::span<const std::byte> own, std::span<std::byte> all) const {
  const auto count = static_cast<int>(own.size());
  MPI_Allgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, handle_);
}

Counts Team::exchange(const Counts& outgoing) const {
  Counts incoming(size_);
  MPI_Alltoall(outgoing.data(), 1, MPI_UINT64_T, incoming.data(), 1, MPI_UINT64_T, handle_);
  return incoming;
}

void Team::exchange(const void* from, const Counts& outgoing, void* to, const Counts& incoming,
                    std::size_t unit) const {
  std::vector<MPI_Request> requests;
  const auto* source = static_cast<const std::byte*>(from);
  auto* target = static_cast<std::byte*>(to);
  for (int peer = 0; peer < static_cast<int>(size_); ++peer) {
    inPieces(incoming[peer] * unit, [&](std::uint64_t at, int count) {
      MPI_Irecv(target + at, count, MPI_BYTE, peer, 0, handle_, &requests.emplace_back());
    });
    inPieces(outgoing[peer] * unit, [&](std::uint64_t at, int count) {
      MPI_Isend(source + at, count, MPI_BYTE, peer, 0, handle_, &requests.emplace_back());
    });
    target += incoming[peer] * unit;
    source += outgoing[peer] * unit;
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

Buffer<std::byte> Team::handToRoot(int from, Buffer<std::byte> bytes) const {
  if (from == 0 || (rank_ != from && !isRoot())) return bytes;
  constexpr int kTag = 1;
  const auto pass = [&](std::span<std::byte> part) {
    inPieces(part.size(), [&](std::uint64_t at, int count) {
      // A synchronous send keeps many senders from filling the root's memory.
      isRoot() ? MPI_Recv(&part[at], count, MPI_BYTE, from, kTag, handle_, MPI_STATUS_IGNORE)
               : MPI_Ssend(&part[at], count, MPI_BYTE, 0, kTag, handle_);
    });
  };
  std::uint64_t size = bytes.size();
  pass(bytesOf(size));
  bytes.resize(size);
  pass(bytes);
  return bytes;
}

Session::Session() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

Session::~Session() {
  if (std::uncaught_exceptions() == 0) MPI_Finalize();
}

void Session::abort() {
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace fibra::distributed
