#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "fibra/emulator/cuda_host.hpp"

namespace fibra::emulator {

enum class Engine { Compute, Upload, Download };

enum class AccessKind : std::uint8_t { Read, ReadOnlyLoad, Atomic, Write };

struct Span {
  const void* address;
  std::size_t bytes;
  AccessKind kind;
};

/// Counts from 1, in the order of queueing.
using WorkId = std::uint32_t;

/// What a stream does: a kernel, a copy, a clearing or a sort.
struct Work {
  std::function<void()> run;
  Engine engine = Engine::Compute;
  AnyKernel kernel = nullptr;
  std::vector<Span> spans{};  ///< All that it touches, unless it is a kernel.
  WorkId id = 0;              ///< The watcher's.
};

}  // namespace fibra::emulator
