#include "fibra/distributed/mailbox.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace fibra::distributed {
namespace {

constexpr std::uint64_t kWord = sizeof(std::uint64_t);
constexpr std::uint64_t kSlots = 8;
constexpr std::uint64_t kFragmentBytes = 1 << 20;
constexpr std::uint64_t kMostUnsent = 256 << 20;
/// A descriptor is the message's size, above the number of the slot among all processes' slots.
constexpr int kSlotBits = 22;

}  // namespace

// The words are the queue's tail, a flag for each slot, and the queue.
std::uint64_t Mailbox::wordBytes(std::size_t processes) {
  return kWord * (1 + kSlots + kSlots * processes);
}

std::uint64_t Mailbox::slotBytes() { return kSlots * kFragmentBytes; }

Mailbox::Mailbox(const Team& team, Ledger& ledger, Arena& arena, std::uint64_t words,
                 std::uint64_t slots, Receiver receive)
    : team_(team),
      ledger_(ledger),
      arena_(arena),
      words_(words),
      slots_(slots),
      receive_(std::move(receive)),
      arriving_(team.size()) {}

Address Mailbox::busyFlag(int process, std::uint64_t slot) const {
  return {process, words_ + kWord * (1 + slot)};
}

Address Mailbox::queuePlace(int process, std::uint64_t position) const {
  return {process, words_ + kWord * (1 + kSlots + position % (kSlots * team_.size()))};
}

std::uint64_t Mailbox::busySlots() {
  std::uint64_t busy = 0;
  for (std::uint64_t slot = 0; slot < kSlots; ++slot)
    busy += arena_.read(busyFlag(team_.rank(), slot));
  return busy;
}

void Mailbox::post(std::uint64_t slot) {
  const Ledger::Scope scope(ledger_, Step::Send);
  auto& [to, message, done] = unsent_.front();
  const std::uint64_t bytes = std::min(kFragmentBytes, message.size() - done);
  std::copy_n(&message[done], bytes, arena_.local({team_.rank(), slots_ + slot * kFragmentBytes}));
  arena_.publish();
  arena_.replace(queuePlace(to, arena_.fetchAndAdd({to, words_}, 1)),
                 message.size() << kSlotBits | (team_.rank() * kSlots + slot));
  unsentBytes_ -= bytes;
  done += bytes;
  if (done == message.size()) unsent_.pop_front();
}

void Mailbox::fetch(std::uint64_t descriptor) {
  const std::uint64_t size = descriptor >> kSlotBits;
  const auto sender = static_cast<int>(descriptor % (1 << kSlotBits) / kSlots);
  const std::uint64_t slot = descriptor % kSlots;
  Buffer<std::byte>& message = arriving_[sender];
  {
    const Ledger::Scope scope(ledger_, Step::Get);
    const std::uint64_t had = message.size();
    message.reserve(size);
    message.resize(std::min(size, had + kFragmentBytes));
    arena_.get({sender, slots_ + slot * kFragmentBytes}, &message[had], message.size() - had);
    arena_.finish(sender);
    arena_.replace(busyFlag(sender, slot), 0);
  }
  if (message.size() == size) receive_(std::exchange(message, {}));
}

void Mailbox::poll() {
  for (std::uint64_t slot = 0; slot < kSlots && !unsent_.empty(); ++slot) {
    if (arena_.replace(busyFlag(team_.rank(), slot), 1) == 0) post(slot);
  }
  while (const std::uint64_t descriptor = arena_.replace(queuePlace(team_.rank(), head_), 0)) {
    ++head_;
    fetch(descriptor);
  }
}

void Mailbox::pollUntil(const std::function<bool()>& done) {
  const auto hasWork = [&] {
    return arena_.read(queuePlace(team_.rank(), head_)) != 0 ||
           (!unsent_.empty() && busySlots() < kSlots);
  };
  for (poll(); !done(); poll()) {
    const Ledger::Scope scope(ledger_, Step::Wait);
    while (!done() && !hasWork()) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

void Mailbox::send(int to, Buffer<std::byte> message) {
  unsentBytes_ += message.size();
  unsent_.push_back({to, std::move(message)});
  pollUntil([&] { return unsent_.size() <= 1 || unsentBytes_ <= kMostUnsent; });
}

void Mailbox::finish() {
  pollUntil([&] { return unsent_.empty() && busySlots() == 0; });
  pollUntil(team_.beginBarrier());
}

}  // namespace fibra::distributed
