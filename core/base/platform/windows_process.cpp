#include <algorithm>
#include <array>
#include <filesystem>

#include "fibra/base/child_process.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/platform/windows_calls.hpp"
#include "fibra/base/trace.hpp"

namespace fibra {
namespace {

using platform::fail;
using platform::Handle;
using platform::owned;

constexpr DWORD kPauseMilliseconds = 20;
constexpr double kSecondsToEnd = 5;
constexpr DWORD kLongestText = 32768;

std::wstring wide(const std::string& text) {
  std::wstring result(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size));
  return result;
}

/// Not in the working folder, where Windows would look too, and never a script for the shell.
std::wstring programNamed(const std::string& word) {
  std::wstring folders(kLongestText, L'\0');
  folders.resize(GetEnvironmentVariableW(L"PATH", folders.data(), kLongestText));
  std::filesystem::path name(wide(word));
  if (name.has_parent_path()) name = std::filesystem::absolute(name).make_preferred();
  if (lowerCase(name.extension().string()) != ".exe") name += L".exe";
  std::wstring found(kLongestText, L'\0');
  found.resize(SearchPathW(folders.empty() ? L";" : folders.c_str(), name.c_str(), nullptr,
                           kLongestText, found.data(), nullptr));
  if (found.empty()) fail(ERROR_FILE_NOT_FOUND);
  return found;
}

/// The C runtime splits it into these words again. Only before a quote are backslashes special.
std::wstring commandLineOf(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return wide(line);
}

/// Sorted, and each ended by a zero.
std::wstring environmentWith(const std::vector<std::string>& defaults) {
  std::vector<std::wstring> entries;
  wchar_t* own = GetEnvironmentStringsW();
  for (const wchar_t* entry = own; *entry != 0; entry += entries.back().size() + 1)
    entries.emplace_back(entry);
  FreeEnvironmentStringsW(own);
  for (const std::string& entry : defaults) {
    if (GetEnvironmentVariableW(wide(entry.substr(0, entry.find('='))).c_str(), nullptr, 0) == 0)
      entries.push_back(wide(entry));
  }
  std::ranges::sort(entries, [](const std::wstring& a, const std::wstring& b) {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  });
  std::wstring block;
  for (const std::wstring& entry : entries) block += entry + L'\0';
  return block + L'\0';
}

struct Pipe {
  Handle reading;
  Handle writing;
};

Pipe makePipe() {
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (CreatePipe(&reading, &writing, nullptr, 1 << 16) == 0) fail();
  return {Handle(reading), Handle(writing)};
}

/// A job whose processes are killed when its handle is closed, as it is however this program ends.
Handle makeJob() {
  Handle job = owned(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  if (!SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                               sizeof limits)) {
    fail();
  }
  return job;
}

/// Suspended, and with no other handles than these, even if another thread starts a process too.
PROCESS_INFORMATION start(const std::vector<std::string>& words,
                          const std::vector<std::string>& defaults, HANDLE input, HANDLE output) {
  const std::wstring program = programNamed(words.at(0));
  std::wstring line = commandLineOf(words);
  std::wstring environment = environmentWith(defaults);
  std::array streams{input, output};
  for (HANDLE stream : streams)
    SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);

  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<std::byte> attributes(bytes);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = input;
  startup.StartupInfo.hStdOutput = startup.StartupInfo.hStdError = output;
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &bytes)) fail();
  constexpr DWORD kFlags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW |
                           CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION started{};
  const bool done =
      UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                streams.data(), sizeof streams, nullptr, nullptr) &&
      CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, kFlags,
                     environment.data(), nullptr, &startup.StartupInfo, &started);
  const DWORD cause = GetLastError();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!done) fail(cause);
  return started;
}

}  // namespace

struct ChildProcess::Handles {
  Handle job;
  Handle process;
  Handle input;
  Handle output;
};

ChildProcess::ChildProcess(const std::vector<std::string>& words,
                           const std::vector<std::string>& defaults)
    : handles_(std::make_unique<Handles>()) {
  Pipe input = makePipe();
  Pipe output = makePipe();
  handles_->job = makeJob();
  const PROCESS_INFORMATION started =
      start(words, defaults, input.reading.get(), output.writing.get());
  const Handle thread(started.hThread);
  handles_->process.reset(started.hProcess);
  if (!AssignProcessToJobObject(handles_->job.get(), started.hProcess)) {
    const DWORD cause = GetLastError();
    TerminateProcess(started.hProcess, EXIT_FAILURE);
    fail(cause);
  }
  ResumeThread(thread.get());
  handles_->input = std::move(input.writing);
  handles_->output = std::move(output.reading);
}

ChildProcess::~ChildProcess() {
  handles_->input.reset();
  for (const Stopwatch watch; watch.seconds() < kSecondsToEnd && read();) {
  }
  terminate();
  WaitForSingleObject(handles_->process.get(), INFINITE);
}

bool ChildProcess::hasEnded() {
  if (!status_ && WaitForSingleObject(handles_->process.get(), 0) == WAIT_OBJECT_0) {
    DWORD status = EXIT_FAILURE;
    GetExitCodeProcess(handles_->process.get(), &status);
    status_ = static_cast<int>(status);
  }
  return status_.has_value();
}

void ChildProcess::write(const std::string& text) const {
  DWORD written = 0;
  WriteFile(handles_->input.get(), text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
}

std::optional<std::string> ChildProcess::read() {
  const bool ended = hasEnded();
  DWORD count = 0;
  PeekNamedPipe(handles_->output.get(), nullptr, 0, nullptr, &count, nullptr);
  if (count == 0 && ended) return std::nullopt;
  std::string text(count, '\0');
  if (count == 0) {
    WaitForSingleObject(handles_->process.get(), kPauseMilliseconds);
  } else {
    ReadFile(handles_->output.get(), text.data(), count, &count, nullptr);
  }
  text.resize(count);
  return text;
}

void ChildProcess::terminate() { TerminateJobObject(handles_->job.get(), EXIT_FAILURE); }

}  // namespace fibra
