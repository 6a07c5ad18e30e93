#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>

#include "fibra/base/platform/control_groups.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

/// In a file whose lines each hold a key and a number.
std::optional<std::uint64_t> numberAfter(std::string_view wanted,
                                         const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string key;
  for (std::uint64_t number = 0; file >> key >> number;) {
    if (key == wanted) return number;
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

}  // namespace

std::filesystem::path programPath() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path cacheFolder() {
  if (const char* chosen = std::getenv("XDG_CACHE_HOME"); chosen != nullptr && *chosen == '/')
    return chosen;
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / ".cache" : "";
}

std::uint64_t availableMemory() {
  const auto kibibytes = numberAfter("MemAvailable:", "/proc/meminfo");
  const std::uint64_t physical =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(kibibytes ? *kibibytes * 1024 : physical, platform::roomInControlGroups("/"));
}

std::uint64_t residentMemory() {
  std::uint64_t mappedPages = 0;
  std::uint64_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
  return residentPages * sysconf(_SC_PAGESIZE);
}

std::uint64_t platform::peakResidentMemory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

std::array<std::span<std::byte>, 2> platform::sharedPagesBeside(std::span<std::byte> part) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const auto start = reinterpret_cast<std::uintptr_t>(part.data());
  const std::uintptr_t end = (start + part.size() + page - 1) / page * page;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t low = 0;
    std::uintptr_t high = 0;
    char dash = 0;
    std::string access;
    std::istringstream(line) >> std::hex >> low >> dash >> high >> access;
    if (low > start || high < end || access != "rw-s") continue;
    return {std::span(part.data() - (start - low), start / page * page - low),
            std::span(part.data() + (end - start), high - end)};
  }
  return {};
}

void platform::forgetSharedPages(std::span<std::byte> pages) {
  if (!pages.empty()) madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

}  // namespace fibra
