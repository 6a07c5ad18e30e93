#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

/// What differs between Linux, macOS and Windows, with system.hpp and child_process.hpp. The files
/// beside this one implement all three. Failures are `std::system_error`s unless noted.
namespace fibra::platform {

/// Pages of zeros, straight from the system. Throws `std::bad_alloc`.
void* mapMemory(std::size_t bytes);
void unmapMemory(void* memory, std::size_t bytes) noexcept;

/// The most main memory that this process has held.
std::uint64_t peakResidentMemory();

/// The whole pages below and above `part` in the mapping that holds it, if other processes share
/// that and `forgetSharedPages` works, which is on Linux.
std::array<std::span<std::byte>, 2> sharedPagesBeside(std::span<std::byte> part);
/// The pages no longer count as this process's. Their data stays.
void forgetSharedPages(std::span<std::byte> pages);

/// Puts `from` in the place of `to`, in the same folder. `to` may exist, and be open as a
/// `HeldFile`. After a failure both are as they were.
void renameOver(const std::filesystem::path& from, const std::filesystem::path& to);

/// Whether this user may change the file's contents.
bool mayWrite(const std::filesystem::path& file);

/// Gives `to`, a new file of this user's, the owner, group, permissions and ACL of `from`. Only an
/// administrator can give a file away. False if that would change who can use the file.
bool copyAccess(const std::filesystem::path& from, const std::filesystem::path& to);

/// When the file was last written, from 1970.
std::chrono::nanoseconds modifiedAt(const std::filesystem::path& path);

/// A file that is open for reading. It keeps its contents when it is replaced or removed, and
/// hinders neither.
class HeldFile {
 public:
  explicit HeldFile(const std::filesystem::path& path);
  ~HeldFile();
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;

  std::uint64_t size() const;
  /// Whether it has been written to in place since it was opened.
  bool hasChanged() const { return version() != opened_; }
  /// Returns how many bytes it has read, which may be fewer than asked for, and is 0 at the end.
  std::size_t readSome(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  /// A file's size, and the two parts of the time of its last write.
  using Version = std::array<std::int64_t, 3>;

  Version version() const;

  std::intptr_t handle_;
  Version opened_{};
};

/// A shared library, which stays loaded until the program ends. Failures are `Error`s.
class Module {
 public:
  /// A name with no folder is looked for in the program's run path, and on Windows beside the
  /// program.
  explicit Module(const std::filesystem::path& file);
  void* address(const char* symbol) const;

 private:
  void* handle_;
};

/// Whether a user's character may stand in the name of a file that Fibra makes.
bool fitsInFileName(char character);

/// As one word that is only text: for a POSIX shell, and on Windows for PowerShell.
std::string quotedForShell(std::string_view text);

/// Until the program ends, stdout and stderr take UTF-8 and leave line ends as they are.
void prepareStandardStreams();
/// Whether stderr is a terminal that understands ANSI sequences, after `prepareStandardStreams`.
bool errorsGoToTerminal();

/// The processor time that the system has spent for this program, over all its threads.
double systemSeconds();

}  // namespace fibra::platform
