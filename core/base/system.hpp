#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

/// What Fibra asks of the operating system.
namespace fibra {

/// Fibra's version, such as "0.1.0".
std::string version();

/// This program's own file, with links followed.
std::filesystem::path programPath();

/// Where programs keep this user's files that can be made again. Empty if the system names none.
std::filesystem::path cacheFolder();

/// Bytes of main memory that can be taken without swapping or passing a limit on the process: that
/// of a cgroup on Linux, and on Windows what can still be committed.
std::uint64_t availableMemory();

/// Bytes of main memory that this process holds.
std::uint64_t residentMemory();

/// Returns once the file or folder is on the disk.
void syncToDisk(const std::filesystem::path& path);

/// While it lives, no other thread or process of this computer holds one for the same folder. On a
/// file system without locks it does nothing.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  std::intptr_t handle_;
};

}  // namespace fibra
