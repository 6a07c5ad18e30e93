#pragma once

#include "fibra/emulator/work.hpp"

/// Kernels that race or not, as their arguments say.
namespace fibra::emulator::races {

inline constexpr unsigned kRacyBlocks = 2;
inline constexpr unsigned kRacyThreads = 64;

/// What lies between two accesses.
enum class Meeting {
  None,
  Shuffle,
  Warp,
  HalfWarps,
  Relay,  ///< Lane 0 meets lane 1, which then meets lane 20.
  Block,
};

/// The first thread of the grid touches a number, all meet, and a second thread touches it too.
struct Duel {
  AccessKind first;
  AccessKind second;
  bool shared;
  unsigned secondThread;  ///< Counted through the grid.
  Meeting meeting = Meeting::None;
};

void duel(double* numbers, Duel plan);

/// The first thread touches a number, in shared memory if `numbers` is null.
void touchOnce(double* numbers, int index, AccessKind kind);
/// The line of racy_kernels.cu where the kernels above make such an access.
int lineOf(AccessKind kind);

/// Thread t writes byte t / `sharing`.
void writeBytes(unsigned char* bytes, unsigned sharing);
/// Thread 0 writes numbers 0 and 1 as a vector, and thread 1 writes number `index`.
void writeVectorAndNumber(double* numbers, unsigned index);

}  // namespace fibra::emulator::races
