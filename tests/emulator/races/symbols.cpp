#include "fibra/emulator/races/symbols.hpp"

#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <utility>
#include <vector>

#include "fibra/base/formatted.hpp"

namespace fibra::emulator::races {
namespace {

struct Frame {
  std::string function;
  std::string line;
};

/// Innermost first.
std::vector<Frame> framesAt(std::uint32_t code) {
  const std::string command =
      formatted("'{}' -C -f -i -e /proc/{}/exe {:#x} 2>/dev/null", FIBRA_ADDR2LINE, getpid(), code);
  std::FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  if (pipe == nullptr) return {};
  std::vector<Frame> frames;
  Frame frame;
  for (std::string* field = &frame.function; true;) {
    const int letter = std::fgetc(pipe);
    if (letter == EOF) break;
    if (letter != '\n') {
      *field += static_cast<char>(letter);
    } else if (field == &frame.function) {
      field = &frame.line;
    } else {
      frames.push_back(std::exchange(frame, {}));
      field = &frame.function;
    }
  }
  pclose(pipe);
  return frames;
}

void eraseAll(std::string& text, std::string_view part) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
}

}  // namespace

std::uintptr_t loadOffset() {
  std::uintptr_t offset = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* found) {
        *static_cast<std::uintptr_t*>(found) = module->dlpi_addr;
        return 1;  // The program comes first.
      },
      &offset);
  return offset;
}

std::string functionAt(std::uint32_t code) {
  const std::vector<Frame> frames = framesAt(code);
  if (frames.empty() || frames.back().function == "??") return formatted("{:#x}", code);
  std::string name = frames.back().function;
  for (const char* noise : {"(anonymous namespace)::", "fibra::gpu::", "void "}) {
    eraseAll(name, noise);
  }
  return name.ends_with(')') ? name.substr(0, name.rfind('(')) : name;
}

std::string linesAt(std::uint32_t code) {
  std::string lines;
  for (const Frame& frame : framesAt(code)) {
    std::string line = frame.line.substr(frame.line.rfind('/') + 1);
    line = line.substr(0, line.find(" (discriminator"));
    if (line.starts_with('?') || line.starts_with("cuda_device.hpp")) continue;
    lines += (lines.empty() ? "" : ", from ") + line;
  }
  return lines.empty() ? formatted("{:#x}", code) : lines;
}

}  // namespace fibra::emulator::races
