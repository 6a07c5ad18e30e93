#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <system_error>

/// Shared by the files for Windows, which alone see windows.h.
namespace fibra::platform {

[[noreturn]] inline void fail(DWORD cause = GetLastError()) {
  throw std::system_error(static_cast<int>(cause), std::system_category());
}

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Takes what a call has just returned, and throws if that failed.
inline Handle owned(HANDLE handle) {
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE) fail();
  return Handle(handle);
}

}  // namespace fibra::platform
