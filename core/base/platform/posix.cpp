#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/resource.h>
#include <algorithm>
#include <cerrno>
#include <system_error>

#include "fibra/base/error.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail() { throw std::system_error(errno, std::generic_category()); }

int syncFile(int file) {
#ifdef __APPLE__
  // fsync stops at the drive's cache there. Network shares refuse to go further.
  if (fcntl(file, F_FULLFSYNC) == 0) return 0;
#endif
  return fsync(file);
}

fs::path nameForLoader(const fs::path& file) {
#ifdef __APPLE__
  if (!file.has_parent_path()) return "@rpath" / file;
#endif
  return file;
}

}  // namespace

void syncToDisk(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int failure = file < 0 || syncFile(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  // EINVAL: the file system has nothing to sync, as with folders on some network shares.
  if (failure != 0 && failure != EINVAL) throw std::system_error(failure, std::generic_category());
}

FolderLock::FolderLock(const fs::path& folder)
    : handle_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (handle_ >= 0) flock(static_cast<int>(handle_), LOCK_EX);
}

FolderLock::~FolderLock() {
  if (handle_ >= 0) close(static_cast<int>(handle_));
}

namespace platform {

void* mapMemory(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Gathers from a long factor miss the TLB on nearly every row with 4 KiB pages.
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void unmapMemory(void* memory, std::size_t bytes) noexcept { munmap(memory, bytes); }

void renameOver(const fs::path& from, const fs::path& to) { fs::rename(from, to); }

std::chrono::nanoseconds modifiedAt(const fs::path& path) {
  return std::chrono::file_clock::to_sys(fs::last_write_time(path)).time_since_epoch();
}

bool mayWrite(const fs::path& file) {
  return faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) == 0;
}

HeldFile::HeldFile(const fs::path& path) : handle_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (handle_ < 0) fail();
  opened_ = version();
}

HeldFile::~HeldFile() { close(static_cast<int>(handle_)); }

std::uint64_t HeldFile::size() const {
  struct stat status{};
  if (fstat(static_cast<int>(handle_), &status) != 0) fail();
  return status.st_size;
}

HeldFile::Version HeldFile::version() const {
  struct stat status{};
  // It fails once another computer has replaced a file on NFS, which is a change too.
  if (fstat(static_cast<int>(handle_), &status) != 0) return {};
#ifdef __APPLE__
  const timespec written = status.st_mtimespec;
#else
  const timespec written = status.st_mtim;
#endif
  return {status.st_size, written.tv_sec, written.tv_nsec};
}

std::size_t HeldFile::readSome(std::uint64_t offset, std::span<std::byte> bytes) const {
  // macOS refuses 2 GiB at once.
  const std::size_t wanted = std::min<std::size_t>(bytes.size(), 1 << 30);
  while (true) {
    const ssize_t count =
        pread(static_cast<int>(handle_), bytes.data(), wanted, static_cast<off_t>(offset));
    if (count >= 0) return count;
    if (errno != EINTR) fail();
  }
}

Module::Module(const fs::path& file)
    : handle_(dlopen(nameForLoader(file).c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Error(dlerror());
}

void* Module::address(const char* symbol) const {
  void* found = dlsym(handle_, symbol);
  if (found == nullptr) throw Error(dlerror());
  return found;
}

bool fitsInFileName(char character) {
  return std::string_view(R"(/\:)").find(character) == std::string_view::npos;
}

std::string quotedForShell(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

void prepareStandardStreams() {}

bool errorsGoToTerminal() { return isatty(STDERR_FILENO) != 0; }

double systemSeconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_stime.tv_usec);
}

}  // namespace platform
}  // namespace fibra
