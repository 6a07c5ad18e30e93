#pragma once

#include "fibra/distributed/ledger.hpp"
#include "fibra/distributed/resident_memory.hpp"

namespace fibra::distributed {

/// A place in some process's arena.
struct Address {
  int process = 0;
  std::uint64_t offset = 0;

  Address operator+(std::uint64_t bytes) const { return {process, offset + bytes}; }
};

/// The memory that a process offers to the others, who use it without its help. It is allocated by
/// MPI: on shared memory, a window over other memory serves a get only when its owner calls MPI.
class Arena {
 public:
  /// All call it. The first `zeroed` bytes are zero. Throws `DoesNotFit`.
  Arena(const Team& team, Ledger& ledger, std::uint64_t bytes, std::uint64_t zeroed);
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Null for another process's.
  std::byte* local(Address address) const {
    return address.process == team_.rank() ? base_ + address.offset : nullptr;
  }

  /// These transfers only begin. Their buffers are in use until `finish`.
  void get(Address from, void* to, std::uint64_t bytes);
  void put(const void* from, Address to, std::uint64_t bytes);
  /// Atomically, for each number.
  void add(const double* from, Address to, std::uint64_t count);
  void finish();
  void finish(int process);

  /// Atomic, and done on return, on a 64-bit word. They give what it held.
  std::uint64_t fetchAndAdd(Address word, std::uint64_t amount) {
    return atomic(word, amount, MPI_SUM);
  }
  std::uint64_t replace(Address word, std::uint64_t value) {
    return atomic(word, value, MPI_REPLACE);
  }
  std::uint64_t read(Address word) { return atomic(word, 0, MPI_NO_OP); }

  /// Completes what this process has begun, and orders its own loads and stores with the others'.
  void publish();

 private:
  std::uint64_t atomic(Address word, std::uint64_t operand, MPI_Op operation);
  template <class Transfer>
  void inPieces(Address address, std::uint64_t bytes, Transfer transfer);

  const Team& team_;
  Ledger& ledger_;
  MPI_Win window_ = MPI_WIN_NULL;
  std::byte* base_ = nullptr;
  BorrowedPages borrowed_;
};

/// All call it with what they are about to allocate. Throws `DoesNotFit` if a host lacks the room.
void checkRoomOnHost(const Team& team, std::uint64_t bytes);

}  // namespace fibra::distributed
