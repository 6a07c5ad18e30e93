#include "fibra/emulator/races/detector.hpp"

#include <cstdio>
#include <cstdlib>

#include "fibra/base/formatted.hpp"
#include "fibra/emulator/machine.hpp"

namespace fibra::emulator::races {

constinit thread_local Detector* Detector::inKernel = nullptr;

void Detector::allocated(const void* address, std::size_t bytes, bool onDevice) {
  buffers_.add(address, bytes, onDevice ? Space::Global : Space::Pinned);
}

/// Null for pageable memory, whose copies CUDA makes before the call returns.
Buffer* Detector::bufferOf(const Span& span) {
  if (span.bytes == 0) return nullptr;
  const auto start = reinterpret_cast<std::uintptr_t>(span.address);
  Buffer* buffer = buffers_.around(start);
  const bool inside =
      buffer != nullptr && Range{buffer->start, buffer->bytes}.holds(start, span.bytes);
  return inside ? buffer : nullptr;
}

WorkId Detector::queued(cudaStream_t stream, const Work& work, const std::string& name) {
  const WorkId id = streams_.queue(stream);
  const auto kernel = reinterpret_cast<std::uintptr_t>(work.kernel);
  origins_.push_back({&*names_.insert(name).first, kernel == 0 ? 0 : codeOf(kernel)});
  for (const Span& span : work.spans) {
    const Buffer* buffer = bufferOf(span);
    if (buffer != nullptr && buffer->space == Space::Pinned) pinned_.copyQueued(id, span);
  }
  return id;
}

void Detector::hostWaited(const Clock& clock) {
  streams_.hostWaited(clock);
  noteHostWrite(pinned_.hostWaited(streams_));
  report();
}

void Detector::beginWork(const Work& work) {
  running_ = work.id;
  accessesBefore_ = accesses_;
  streams_.run(work.id);
  threads_.beginLaunch();
  for (const Span& span : work.spans) {
    Buffer* buffer = bufferOf(span);
    if (buffer == nullptr) continue;
    touch(*buffer, reinterpret_cast<std::uintptr_t>(span.address) - buffer->start, span.bytes,
          {.work = work.id, .kind = span.kind});
    noteHostWrite(pinned_.beforeCopy(span));
  }
  if (work.kernel != nullptr) ++kernels_;
}

void Detector::endWork(const Work& work) {
  inKernel = nullptr;
  machine().usage.checkedAccesses += accesses_ - accessesBefore_;
  for (const Span& span : work.spans) {
    if (span.kind == AccessKind::Write) pinned_.afterDownload(span);
  }
  report();
}

void Detector::droppedAllWork() {
  streams_.settle();
  pinned_.clear();
}

void Detector::beginBlock(unsigned block, const void* shared, std::size_t sharedBytes) {
  threads_.beginBlock(block);
  shared_.start = reinterpret_cast<std::uintptr_t>(shared);
  shared_.bytes = sharedBytes;
  shared_.shadow.reset(sharedBytes);
  inKernel = this;
}

void Detector::enterThread(unsigned thread, const void* stack, std::size_t stackBytes) {
  threads_.enterThread(thread);
  stack_ = {reinterpret_cast<std::uintptr_t>(stack), stackBytes};
  justLoaded_ = {};
}

void Detector::blockMet() {
  if (machine().settings.fault != Fault::WeakBarriers) threads_.blockMet();
}

void Detector::access(const void* address, std::size_t bytes, AccessKind kind, const void* caller) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  if (start - stack_.start < stack_.bytes) return;
  inKernel = nullptr;
  const bool shared = start - shared_.start < shared_.bytes + kSharedGuardBytes;
  Buffer* buffer = shared ? &shared_ : buffers_.around(start);
  const bool repeats = kind == AccessKind::Read && justLoaded_.holds(start, bytes);
  if (buffer != nullptr && !repeats) {
    ++accesses_;
    // A return address may belong to the next line already.
    const Access made{running_, threads_.now(),
                      codeOf(reinterpret_cast<std::uintptr_t>(caller) - 1),
                      static_cast<std::uint16_t>(threads_.thread()), kind};
    if (Range{buffer->start, buffer->bytes}.holds(start, bytes)) {
      touch(*buffer, start - buffer->start, bytes, made);
    } else {
      note({Defect::Outside, buffer->space, made});
    }
    if (finding_) failKernel("a finding");
    if (kind == AccessKind::ReadOnlyLoad) justLoaded_ = {start, bytes};
  }
  inKernel = this;
}

inline Gap Detector::gapTo(const Access& earlier) const {
  if (earlier.work == running_) return threads_.gapTo(earlier);
  return earlier.work == 0 || streams_.precedesRunning(earlier.work) ? Gap::Ordered : Gap::Streams;
}

inline void Detector::remember(Witnesses& witnesses, const Access& access) const {
  // Whatever is ordered after this access is ordered after those before it, so they can go.
  if (gapTo(witnesses[0]) > gapTo(witnesses[1])) witnesses[1] = witnesses[0];
  witnesses[0] = access;
}

inline void Detector::touch(Cell& cell, const Access& access, Space space, std::size_t offset) {
  const auto mustFollow = [&](const Access& earlier) {
    if (earlier.work == 0) return;
    if (const Gap gap = gapTo(earlier); gap != Gap::Ordered) {
      note({Defect::Race, space, access, earlier, gap, offset});
    } else if (earlier.work == running_ && (earlier.kind == AccessKind::ReadOnlyLoad ||
                                            access.kind == AccessKind::ReadOnlyLoad)) {
      note({Defect::WrittenConstant, space, access, earlier, gap, offset});
    }
  };
  const bool writes = access.kind == AccessKind::Write;
  const bool atomic = access.kind == AccessKind::Atomic;
  if (space == Space::Shared && !writes && cell.write.work == 0) {
    note({.defect = Defect::Unwritten, .space = space, .later = access, .offset = offset});
  }
  mustFollow(cell.write);
  if (!atomic) std::ranges::for_each(cell.atomics, mustFollow);
  if (writes || atomic) std::ranges::for_each(cell.reads, mustFollow);
  if (writes) {
    cell = {access, {}, {}};
  } else {
    remember(atomic ? cell.atomics : cell.reads, access);
  }
}

void Detector::touch(Buffer& buffer, std::size_t offset, std::size_t bytes, const Access& access) {
  buffer.shadow.forEachCell(
      offset, bytes, access.kind == AccessKind::Write,
      [&](Cell& cell, std::size_t at) { touch(cell, access, buffer.space, at); });
}

[[gnu::cold, gnu::noinline]] void Detector::note(const Finding& finding) {
  if (!finding_) finding_ = finding;
}

void Detector::noteHostWrite(WorkId copy) {
  if (copy != 0) note({Defect::HostWrite, Space::Pinned, {.work = copy}});
}

Culprit Detector::culpritOf(const Access& access) const {
  if (access.work == 0) return {};
  const Origin& origin = origins_[access.work];
  Culprit culprit{*origin.name, origin.kernel};
  if (origin.kernel != 0 && access.work == running_) culprit.block = threads_.blockAt(access.time);
  return culprit;
}

void Detector::report() {
  if (!finding_) return;
  const Finding finding = *std::exchange(finding_, std::nullopt);
  const std::string text = describe(finding, culpritOf(finding.earlier), culpritOf(finding.later));
  ++findings_;
  if (machine().settings.survivesFindings) {
    machine().failure = text;
    return;
  }
  std::fprintf(stderr, "The race detector found %s\n", text.c_str());
  std::fflush(nullptr);
  std::_Exit(kFoundStatus);
}

std::string Detector::summary() const {
  return formatted(
      "The race detector checked {} accesses in {} kernels, and {} copies, clearings and sorts: {} "
      "findings.",
      accesses_, kernels_, origins_.size() - 1 - kernels_, findings_);
}

}  // namespace fibra::emulator::races
