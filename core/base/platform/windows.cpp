#include "fibra/base/platform/windows_calls.hpp"
// windows.h must come first.
#include <fcntl.h>
#include <io.h>
#include <psapi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

constexpr DWORD kLongestPath = 32768;

PROCESS_MEMORY_COUNTERS ownUsage() {
  PROCESS_MEMORY_COUNTERS usage{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &usage, sizeof usage);
  return usage;
}

[[noreturn]] void failToLoad(DWORD cause, const std::string& name) {
  throw Error(formatted("{}: {}", name, std::system_category().message(static_cast<int>(cause))));
}

/// The console is the shell's too, so it is put back as it was.
class ConsoleSettings {
 public:
  ConsoleSettings() {
    SetConsoleOutputCP(CP_UTF8);
    if (isConsole_) SetConsoleMode(errors_, mode_ | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  ~ConsoleSettings() {
    std::fflush(stdout);
    SetConsoleOutputCP(codePage_);
    if (isConsole_) SetConsoleMode(errors_, mode_);
  }

 private:
  UINT codePage_ = GetConsoleOutputCP();
  HANDLE errors_ = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode_ = 0;
  bool isConsole_ = GetConsoleMode(errors_, &mode_) != 0;
};

}  // namespace

std::filesystem::path programPath() {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  // A RAM disk or a virtual drive may not tell a file's final name.
  std::error_code unknown;
  const std::filesystem::path followed = std::filesystem::canonical(path, unknown);
  return unknown ? std::filesystem::path(path) : followed;
}

std::filesystem::path cacheFolder() {
  const wchar_t* local = _wgetenv(L"LOCALAPPDATA");
  return local != nullptr ? local : L"";
}

std::uint64_t availableMemory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  // Windows promises no more than it can keep, so the limit on that can come first.
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

std::uint64_t residentMemory() { return ownUsage().WorkingSetSize; }

namespace platform {

void* mapMemory(std::size_t bytes) {
  void* memory = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void unmapMemory(void* memory, std::size_t /*bytes*/) noexcept {
  VirtualFree(memory, 0, MEM_RELEASE);
}

std::uint64_t peakResidentMemory() { return ownUsage().PeakWorkingSetSize; }

std::array<std::span<std::byte>, 2> sharedPagesBeside(std::span<std::byte> /*part*/) { return {}; }

void forgetSharedPages(std::span<std::byte> /*pages*/) {}

Module::Module(const std::filesystem::path& file) {
  // With a whole path, what the module needs is looked for beside it first.
  const std::filesystem::path whole =
      std::filesystem::absolute(file.has_parent_path() ? file : programPath().parent_path() / file)
          .make_preferred();
  handle_ = LoadLibraryExW(whole.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (handle_ != nullptr) return;
  const DWORD cause = GetLastError();
  failToLoad(cause, whole.string());
}

void* Module::address(const char* symbol) const {
  if (const FARPROC found = GetProcAddress(static_cast<HMODULE>(handle_), symbol))
    return reinterpret_cast<void*>(found);
  failToLoad(ERROR_PROC_NOT_FOUND, symbol);
}

bool fitsInFileName(char character) {
  return static_cast<unsigned char>(character) >= ' ' &&
         std::string_view(R"(/\:*?"<>|)").find(character) == std::string_view::npos;
}

std::string quotedForShell(std::string_view text) {
  std::string word;
  for (const char c : text) {
    word += c;
    // PowerShell takes all of these for quotes.
    for (const std::string_view quote : {"'", "‘", "’", "‚", "‛"}) {
      if (word.ends_with(quote)) word += quote;
    }
  }
  return "'" + word + "'";
}

void prepareStandardStreams() {
  static const ConsoleSettings settings;
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
}

bool errorsGoToTerminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0 &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

double systemSeconds() {
  FILETIME unused{};
  FILETIME kernel{};
  GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &unused);
  return 1e-7 *
         static_cast<double>(std::uint64_t{kernel.dwHighDateTime} << 32 | kernel.dwLowDateTime);
}

}  // namespace platform
}  // namespace fibra
