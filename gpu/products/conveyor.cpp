#include "fibra/gpu/products/conveyor.hpp"

#include <utility>

namespace fibra::gpu {
namespace {

/// A traced stream keeps two CUDA events for each piece of work, until it is waited for.
constexpr std::uint64_t kPanelsBetweenWaits = 256;

}  // namespace

Buffers::Buffers(BufferPlan plan, const std::string& purpose, Trace* trace) {
  slots_.reserve(plan.count);
  for (unsigned k = 0; k < plan.count; ++k) {
    slots_.push_back({Memory(Place::Device, plan.bytes, purpose, trace)});
  }
}

void Conveyor::run(const Job& job, const std::function<void()>& work) {
  job.throwIfStopped();
  job_ = &job;
  ++runs_;
  delivered_ = nullptr;
  link_.start(job);
  try {
    const Stream::Heeding heeding(streams_.main, job.stop);
    work();
    fetchDelivered();
    link_.finish();
  } catch (...) {
    synchronize();
    throw;
  }
  synchronize();
}

void Conveyor::beginPanelAt(const char* activity, std::uint64_t done, double fraction) {
  job_->report({activity, fraction});
  job_->throwIfStopped();
  if (job_->trace != nullptr && (done + 1) % kPanelsBetweenWaits == 0) synchronize();
}

std::byte* Conveyor::bring(Buffers& buffers, std::uint64_t key,
                           const std::function<void(std::byte*)>& send) {
  const std::pair wanted(runs_, key);
  if (buffers.current().held != wanted) {
    streams_.main.record(buffers.current().emptied);
    ++buffers.turn_;
  }
  Buffers::Slot& slot = buffers.current();
  if (slot.held != wanted) {
    link_.up().wait(slot.emptied);
    send(slot.memory.data());
    awaitSent();
    slot.held = wanted;
  }
  return slot.memory.data();
}

void Conveyor::awaitSent() {
  link_.up().record(sent_);
  streams_.main.wait(sent_);
}

std::byte* Conveyor::vacate(Buffers& buffers) {
  ++buffers.turn_;
  Buffers::Slot& slot = buffers.current();
  if (delivered_ == &slot) fetchDelivered();
  streams_.main.wait(slot.emptied);
  return slot.memory.data();
}

void Conveyor::deliver(Buffers& buffers, std::function<void(const std::byte*)> fetch) {
  streams_.main.record(buffers.current().filled);
  fetchDelivered();
  delivered_ = &buffers.current();
  fetch_ = std::move(fetch);
}

void Conveyor::fetchDelivered() {
  const Buffers::Slot* slot = std::exchange(delivered_, nullptr);
  if (slot == nullptr) return;
  link_.down().wait(slot->filled);
  fetch_(slot->memory.data());
  link_.down().record(slot->emptied);
}

void Conveyor::synchronize() {
  for (Stream* stream : {&link_.up(), &streams_.side, &streams_.main, &link_.down()}) {
    stream->synchronize();
  }
}

}  // namespace fibra::gpu
