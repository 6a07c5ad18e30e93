#include "fibra/base/stop_signals.hpp"

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace fibra {
namespace {

#ifdef _WIN32
constexpr std::array kRequestsToEnd{SIGTERM};
#else
constexpr std::array kRequestsToEnd{SIGTERM, SIGHUP};
#endif

std::atomic<bool> signalled = false;

/// A handler may do little more than set a flag, so a thread passes it on.
extern "C" void onSignal(int signal) {
  signalled = true;
  if (signal == SIGINT) std::signal(signal, SIG_DFL);
#ifndef _WIN32
  // The reader of a pipe ends by the same signal, and there may still be a result to write.
  std::signal(SIGPIPE, SIG_IGN);
#endif
}

}  // namespace

StopSignals::StopSignals(std::function<void()> onStop) {
  std::signal(SIGINT, onSignal);
  for (const int signal : kRequestsToEnd) {
    if (std::signal(signal, onSignal) == SIG_IGN) std::signal(signal, SIG_IGN);  // As under nohup.
  }
  watcher_ = std::jthread([onStop = std::move(onStop)](const std::stop_token& done) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    const auto rest = [&](int milliseconds) {
      never.wait_for(lock, done, std::chrono::milliseconds(milliseconds), [] { return false; });
      return !done.stop_requested();
    };
    while (!signalled) {
      if (!rest(50)) return;
    }
    onStop();
    // One request often comes twice at once: to the process, and to its group.
    if (rest(2000)) std::signal(SIGTERM, SIG_DFL);
  });
}

}  // namespace fibra
