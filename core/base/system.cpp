#include "fibra/base/system.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <optional>
#include <system_error>
#include <utility>

#include "fibra/base/buffer.hpp"
#include "fibra/base/recycler.hpp"

namespace fibra {
namespace {

constexpr std::align_val_t kCacheLine{64};
/// From this size a buffer is mapped by itself, so that freeing it returns it to the system.
constexpr std::size_t kMappedBytes = std::size_t{2} << 20;

thread_local Recycler* recycler = nullptr;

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

/// A container or a batch job is killed at the limit of its control group, or of any above it.
std::uint64_t roomInControlGroups() {
  std::uint64_t room = std::numeric_limits<std::uint64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    std::filesystem::path folder;
    for (const auto& part : std::filesystem::path(line.substr(3))) {
      folder /= folder.empty() ? "/sys/fs/cgroup" : part;
      if (std::uint64_t limit = 0; std::ifstream(folder / "memory.max") >> limit) {
        room = std::min(
            room, limit - std::min(limit, numberAfter("anon", folder / "memory.stat").value_or(0)));
      }
    }
  }
  return room;
}

}  // namespace

std::string version() { return FIBRA_VERSION; }

std::filesystem::path programPath() { return std::filesystem::read_symlink("/proc/self/exe"); }

Recycler::Recycler() : enclosing_(std::exchange(recycler, this)) {}

Recycler::~Recycler() {
  exchange(nullptr, 0, 0);
  recycler = enclosing_;
}

void* Recycler::exchange(void* memory, std::size_t bytes, std::size_t wanted) {
  std::swap(memory, memory_);
  std::swap(bytes, bytes_);
  if (bytes == wanted) return memory;
  if (memory != nullptr) munmap(memory, bytes);
  return nullptr;
}

void* allocateBuffer(std::size_t bytes) {
  if (bytes < kMappedBytes) return ::operator new(bytes, kCacheLine);
  if (void* kept = recycler != nullptr ? recycler->exchange(nullptr, 0, bytes) : nullptr)
    return kept;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Gathers from a long factor miss the TLB on nearly every row with 4 KiB pages.
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void freeBuffer(void* memory, std::size_t bytes) noexcept {
  if (bytes < kMappedBytes) {
    ::operator delete(memory, kCacheLine);
  } else if (recycler != nullptr) {
    recycler->exchange(memory, bytes, 0);
  } else {
    munmap(memory, bytes);
  }
}

std::uint64_t availableMemory() {
  const auto kibibytes = numberAfter("MemAvailable:", "/proc/meminfo");
  const std::uint64_t physical =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(kibibytes ? *kibibytes * 1024 : physical, roomInControlGroups());
}

std::uint64_t residentMemory() {
  std::uint64_t mappedPages = 0;
  std::uint64_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
  return residentPages * sysconf(_SC_PAGESIZE);
}

void syncToDisk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int failure = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  // EINVAL: the file system has nothing to sync, as with folders on some network shares.
  if (failure != 0 && failure != EINVAL) throw std::system_error(failure, std::generic_category());
}

FolderLock::FolderLock(const std::filesystem::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace fibra
