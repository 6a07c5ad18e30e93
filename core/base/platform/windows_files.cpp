#include <algorithm>
#include <random>
#include <vector>

#include "fibra/base/formatted.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/platform/windows_calls.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;
using platform::fail;
using platform::Handle;
using platform::owned;

/// A file or a folder. Others may still write, rename and remove it.
HANDLE openShared(const fs::path& path, DWORD access) {
  return CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

HANDLE handleOf(std::intptr_t number) { return reinterpret_cast<HANDLE>(number); }

/// In one step, even if `to` is open. Only NTFS and ReFS can.
bool renameAsPosixDoes(const fs::path& from, const fs::path& to) {
  constexpr DWORD kReplace = 1;
  constexpr DWORD kPosixSemantics = 2;
  constexpr auto kRenameWithFlags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  const std::wstring name = fs::absolute(to).make_preferred().native();
  const std::size_t nameBytes = name.size() * sizeof(wchar_t);
  std::vector<std::byte> bytes(sizeof(FILE_RENAME_INFO) + nameBytes);
  auto* request = reinterpret_cast<FILE_RENAME_INFO*>(bytes.data());
  request->Flags = kReplace | kPosixSemantics;
  request->FileNameLength = static_cast<DWORD>(nameBytes);
  name.copy(reinterpret_cast<wchar_t*>(&bytes[offsetof(FILE_RENAME_INFO, FileName)]), name.size());
  const Handle file = owned(openShared(from, DELETE));
  return SetFileInformationByHandle(file.get(), kRenameWithFlags, request,
                                    static_cast<DWORD>(bytes.size())) != 0;
}

bool move(const fs::path& from, const fs::path& to, DWORD flags = 0) {
  return MoveFileExW(from.c_str(), to.c_str(), flags | MOVEFILE_WRITE_THROUGH) != 0;
}

}  // namespace

void syncToDisk(const fs::path& path) {
  const HANDLE file = openShared(path, GENERIC_WRITE);
  const bool opened = file != INVALID_HANDLE_VALUE;
  const DWORD failure = opened && FlushFileBuffers(file) != 0 ? ERROR_SUCCESS : GetLastError();
  if (opened) CloseHandle(file);
  // Only some file systems flush a folder.
  if (failure != ERROR_SUCCESS && !fs::is_directory(path)) fail(failure);
}

// A folder takes no lock, so a mutex is named for it. That binds one user on one computer.
FolderLock::FolderLock(const fs::path& folder) : handle_(0) {
  const HANDLE opened = openShared(folder, 0);
  if (opened == INVALID_HANDLE_VALUE) return;
  BY_HANDLE_FILE_INFORMATION identity{};
  GetFileInformationByHandle(Handle(opened).get(), &identity);
  const std::string name =
      formatted("Global\\fibra-folder-{:x}-{:x}-{:x}", identity.dwVolumeSerialNumber,
                identity.nFileIndexHigh, identity.nFileIndexLow);
  const HANDLE mutex = CreateMutexA(nullptr, FALSE, name.c_str());
  if (mutex != nullptr) WaitForSingleObject(mutex, INFINITE);
  handle_ = reinterpret_cast<std::intptr_t>(mutex);
}

FolderLock::~FolderLock() {
  if (const Handle mutex{handleOf(handle_)}) ReleaseMutex(mutex.get());
}

namespace platform {

void renameOver(const fs::path& from, const fs::path& to) {
  if (renameAsPosixDoes(from, to) || move(from, to, MOVEFILE_REPLACE_EXISTING)) return;
  // On FAT and on shares an open file cannot be replaced, but it can step aside. A crash between
  // the two moves leaves both files whole, under other names.
  const DWORD cause = GetLastError();
  const fs::path aside = to.parent_path() / formatted(".fibra-{:08x}.old", std::random_device()());
  if (!fs::is_regular_file(to)) fail(cause);
  if (!move(to, aside)) fail();
  if (!move(from, to)) {
    const DWORD failure = GetLastError();
    move(aside, to);
    fail(failure);
  }
  DeleteFileW(aside.c_str());  // It goes when its last reader does.
}

std::chrono::nanoseconds modifiedAt(const fs::path& path) {
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::seconds kFrom1601To1970{11'644'473'600};
  FILETIME time{};
  const Handle file = owned(openShared(path, FILE_READ_ATTRIBUTES));
  if (GetFileTime(file.get(), nullptr, nullptr, &time) == 0) fail();
  return Ticks(std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime) - kFrom1601To1970;
}

bool mayWrite(const fs::path& file) {
  const HANDLE opened = openShared(file, FILE_WRITE_DATA);
  if (opened == INVALID_HANDLE_VALUE) return GetLastError() != ERROR_ACCESS_DENIED;
  CloseHandle(opened);
  return true;
}

bool copyAccess(const fs::path& from, const fs::path& to) {
  constexpr SECURITY_INFORMATION kOwners = OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION;
  constexpr SECURITY_INFORMATION kAll = kOwners | DACL_SECURITY_INFORMATION;
  DWORD size = 0;
  GetFileSecurityW(from.c_str(), kAll, nullptr, 0, &size);
  if (size == 0) return true;  // The file system has no rights to keep, as on FAT.
  std::vector<std::byte> rights(size);
  if (GetFileSecurityW(from.c_str(), kAll, rights.data(), size, &size) == 0) fail();
  // The ACL names its users, so it means the same under another owner.
  if (SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, rights.data()) == 0)
    return GetLastError() == ERROR_NOT_SUPPORTED;
  SetFileSecurityW(to.c_str(), kOwners, rights.data());
  return true;
}

HeldFile::HeldFile(const fs::path& path)
    : handle_(reinterpret_cast<std::intptr_t>(owned(openShared(path, GENERIC_READ)).release())),
      opened_(version()) {}

HeldFile::Version HeldFile::version() const {
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileInformationByHandle(handleOf(handle_), &facts) == 0) return {};
  return {std::int64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow,
          facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime};
}

HeldFile::~HeldFile() { CloseHandle(handleOf(handle_)); }

std::uint64_t HeldFile::size() const {
  LARGE_INTEGER size{};
  if (GetFileSizeEx(handleOf(handle_), &size) == 0) fail();
  return size.QuadPart;
}

std::size_t HeldFile::readSome(std::uint64_t offset, std::span<std::byte> bytes) const {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  const auto wanted = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 30));
  DWORD count = 0;
  if (ReadFile(handleOf(handle_), bytes.data(), wanted, &count, &place) == 0 &&
      GetLastError() != ERROR_HANDLE_EOF) {
    fail();
  }
  return count;
}

}  // namespace platform
}  // namespace fibra
