#include "fibra/distributed/arena.hpp"

#include <algorithm>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"

namespace fibra::distributed {

void checkRoomOnHost(const Team& team, std::uint64_t bytes) {
  // Asked first, as the others may allocate as soon as they have the sum.
  const std::uint64_t free = availableMemory();
  const std::uint64_t needed = team.sumOnHost(std::min(bytes, UINT64_MAX / team.size()));
  if (needed <= free) return;
  throw DoesNotFit(formatted(
      "The job does not fit in memory: {} on one computer would take {}, and {} are free. Use "
      "more computers.",
      formatCount(team.sizeOnHost(), "process", "processes"), formatBytes(needed),
      formatBytes(free)));
}

Arena::Arena(const Team& team, Ledger& ledger, std::uint64_t bytes, std::uint64_t zeroed)
    : team_(team), ledger_(ledger) {
  checkRoomOnHost(team, bytes);
  MPI_Info hints = MPI_INFO_NULL;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "alloc_shared_noncontig", "true");
  MPI_Comm_set_errhandler(team.handle(), MPI_ERRORS_RETURN);
  const int status = MPI_Win_allocate(static_cast<MPI_Aint>(bytes), 1, hints, team.handle(),
                                      static_cast<void*>(&base_), &window_);
  MPI_Comm_set_errhandler(team.handle(), MPI_ERRORS_ARE_FATAL);
  MPI_Info_free(&hints);
  if (status != MPI_SUCCESS) {
    throw DoesNotFit(formatted(
        "MPI could not make a window of {} for a process's tiles. On one computer the windows lie "
        "in /dev/shm, which may be too small. Between computers, MPI needs one-sided transport.",
        formatBytes(bytes)));
  }
  // Between hosts the mapping is registered with the network, and Open MPI takes unmapping its
  // pages for freeing memory that is in use.
  if (team.sizeOnHost() == team.size()) borrowed_ = BorrowedPages({base_, bytes});
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
  std::fill_n(base_, zeroed, std::byte{0});
  publish();
  team.barrier();
}

Arena::~Arena() {
  if (std::uncaught_exceptions() > 0) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

template <class Transfer>
void Arena::inPieces(Address address, std::uint64_t bytes, Transfer transfer) {
  // An accumulation holds a lock at its target, for which a claim would have to wait.
  constexpr std::uint64_t kMost = 256 << 10;
  for (std::uint64_t at = 0; at < bytes; at += kMost) {
    const std::uint64_t count = std::min(kMost, bytes - at);
    transfer(at, static_cast<MPI_Aint>(address.offset + at), static_cast<int>(count));
    if (address.process != team_.rank()) borrowed_.touch(address.offset + at, count);
  }
}

void Arena::get(Address from, void* to, std::uint64_t bytes) {
  inPieces(from, bytes, [&](std::uint64_t at, MPI_Aint offset, int count) {
    MPI_Get(static_cast<std::byte*>(to) + at, count, MPI_BYTE, from.process, offset, count,
            MPI_BYTE, window_);
  });
  ledger_.moved(from.process, team_.rank(), bytes);
}

void Arena::put(const void* from, Address to, std::uint64_t bytes) {
  inPieces(to, bytes, [&](std::uint64_t at, MPI_Aint offset, int count) {
    MPI_Put(static_cast<const std::byte*>(from) + at, count, MPI_BYTE, to.process, offset, count,
            MPI_BYTE, window_);
  });
  ledger_.moved(team_.rank(), to.process, bytes);
}

void Arena::add(const double* from, Address to, std::uint64_t count) {
  inPieces(to, count * sizeof(double), [&](std::uint64_t at, MPI_Aint offset, int bytes) {
    const auto numbers = static_cast<int>(bytes / sizeof(double));
    const std::uint64_t first = at / sizeof(double);
    MPI_Accumulate(&from[first], numbers, MPI_DOUBLE, to.process, offset, numbers, MPI_DOUBLE,
                   MPI_SUM, window_);
  });
  ledger_.moved(team_.rank(), to.process, count * sizeof(double));
}

void Arena::finish() { MPI_Win_flush_local_all(window_); }

void Arena::finish(int process) { MPI_Win_flush_local(process, window_); }

std::uint64_t Arena::atomic(Address word, std::uint64_t operand, MPI_Op operation) {
  std::uint64_t before = 0;
  MPI_Fetch_and_op(&operand, &before, MPI_UINT64_T, word.process,
                   static_cast<MPI_Aint>(word.offset), operation, window_);
  MPI_Win_flush(word.process, window_);
  return before;
}

void Arena::publish() {
  MPI_Win_flush_all(window_);
  MPI_Win_sync(window_);
}

}  // namespace fibra::distributed
