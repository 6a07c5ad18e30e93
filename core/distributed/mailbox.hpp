#pragma once

#include <deque>

#include "fibra/distributed/arena.hpp"

namespace fibra::distributed {

/// Passes messages of any size without waiting for their receiver. The sender leaves a fragment in
/// one of its slots and pushes a descriptor to the receiver's queue. The receiver gets the fragment
/// and frees the slot. A queue has a place for every slot of every process, so it cannot overflow.
class Mailbox {
 public:
  using Receiver = std::function<void(const Buffer<std::byte>& message)>;

  /// A mailbox takes so much at the same offset of each arena: words that start as zero, and the
  /// slots.
  static std::uint64_t wordBytes(std::size_t processes);
  static std::uint64_t slotBytes();

  Mailbox(const Team& team, Ledger& ledger, Arena& arena, std::uint64_t words, std::uint64_t slots,
          Receiver receive);

  /// Waits only while very much is unsent.
  void send(int to, Buffer<std::byte> message);
  /// Sends what it can, and receives what has come.
  void poll();
  /// All call it. Returns when every message has been received.
  void finish();

 private:
  struct Unsent {
    int to;
    Buffer<std::byte> message;
    std::uint64_t done = 0;
  };

  Address busyFlag(int process, std::uint64_t slot) const;
  Address queuePlace(int process, std::uint64_t position) const;
  std::uint64_t busySlots();
  void post(std::uint64_t slot);
  void fetch(std::uint64_t descriptor);
  void pollUntil(const std::function<bool()>& done);

  const Team& team_;
  Ledger& ledger_;
  Arena& arena_;
  std::uint64_t words_;
  std::uint64_t slots_;
  Receiver receive_;
  std::deque<Unsent> unsent_;
  std::uint64_t unsentBytes_ = 0;
  std::vector<Buffer<std::byte>> arriving_;  ///< By sender.
  std::uint64_t head_ = 0;
};

}  // namespace fibra::distributed
