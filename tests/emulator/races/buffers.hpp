#pragma once

#include <array>
#include <map>

#include "fibra/emulator/races/finding.hpp"
#include "fibra/emulator/races/shadow.hpp"

namespace fibra::emulator::races {

struct Buffer {
  Space space = Space::Shared;
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
  Shadow shadow{};
};

/// The device and pinned buffers, by address.
class Buffers {
 public:
  void add(const void* address, std::size_t bytes, Space space);
  void remove(const void* address);

  /// The buffer that the address lies in or near, or null. A kernel asks for every number that it
  /// touches, its arguments too, so the answers are cached.
  Buffer* around(std::uintptr_t address) {
    const std::uintptr_t line = address / kLineBytes;
    Answer& answer = answers_[line % answers_.size()];
    if (answer.line != line) answer = {line, search(line * kLineBytes)};
    return answer.buffer;
  }

 private:
  /// Buffers start on such a line, and their guards keep all else some lines away.
  static constexpr std::size_t kLineBytes = 256;

  struct Answer {
    std::uintptr_t line = 0;
    Buffer* buffer = nullptr;
  };

  Buffer* search(std::uintptr_t lineStart);

  std::map<std::uintptr_t, Buffer> buffers_;
  std::array<Answer, 2048> answers_{};
};

}  // namespace fibra::emulator::races
