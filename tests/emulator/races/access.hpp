#pragma once

#include "fibra/emulator/work.hpp"

namespace fibra::emulator::races {

/// One touch of memory. Work 0 is none, and comes before everything.
struct Access {
  WorkId work = 0;
  std::uint32_t time = 0;  ///< Within its launch. It tells the block too.
  std::uint32_t code = 0;  ///< The instruction, as the program's file counts addresses.
  std::uint16_t thread = 0;
  AccessKind kind = AccessKind::Read;
};

/// What lies between an earlier access and the running thread, from near to far.
enum class Gap { Ordered, Lanes, Warps, Blocks, Streams };

}  // namespace fibra::emulator::races
