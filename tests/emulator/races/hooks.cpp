#include <cstdio>
#include <cstdlib>

#include "fibra/emulator/races/detector.hpp"

// With -fsanitize=thread, GCC calls these before each access to memory. ThreadSanitizer's own
// library is not linked: it knows nothing of blocks, warps and streams.

using fibra::emulator::AccessKind;
using fibra::emulator::watcher;
using fibra::emulator::races::Detector;

namespace {

[[gnu::always_inline]] inline void tell(const void* address, std::size_t bytes, AccessKind kind) {
  if (Detector* detector = Detector::inKernel) {
    detector->access(address, bytes, kind, __builtin_return_address(0));
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

/// Each instrumented file calls it before `main`.
void __tsan_init() {
  if (watcher != nullptr) return;
  static Detector& detector = *new Detector;
  watcher = &detector;
  std::atexit([] { std::fprintf(stderr, "%s\n", detector.summary().c_str()); });
}

void __tsan_read1(void* address) { tell(address, 1, AccessKind::Read); }
void __tsan_read2(void* address) { tell(address, 2, AccessKind::Read); }
void __tsan_read4(void* address) { tell(address, 4, AccessKind::Read); }
void __tsan_read8(void* address) { tell(address, 8, AccessKind::Read); }
void __tsan_read16(void* address) { tell(address, 16, AccessKind::Read); }
void __tsan_read_range(void* address, std::size_t bytes) { tell(address, bytes, AccessKind::Read); }

void __tsan_write1(void* address) { tell(address, 1, AccessKind::Write); }
void __tsan_write2(void* address) { tell(address, 2, AccessKind::Write); }
void __tsan_write4(void* address) { tell(address, 4, AccessKind::Write); }
void __tsan_write8(void* address) { tell(address, 8, AccessKind::Write); }
void __tsan_write16(void* address) { tell(address, 16, AccessKind::Write); }
void __tsan_write_range(void* address, std::size_t bytes) {
  tell(address, bytes, AccessKind::Write);
}

// The rest serve the host's code in the kernels' files: virtual classes, and the guards of static
// variables.
void __tsan_vptr_update(void* /*address*/, void* /*table*/) {}

unsigned char __tsan_atomic8_load(const unsigned char* address, int /*order*/) {
  return __atomic_load_n(address, __ATOMIC_SEQ_CST);
}
}
// NOLINTEND(bugprone-reserved-identifier)
