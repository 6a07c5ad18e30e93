#include "fibra/cli/terminal.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <iostream>

#include "fibra/base/format.hpp"
#include "fibra/base/platform/platform.hpp"

namespace fibra::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

std::atomic<bool> interrupted = false;

/// A handler may do no more than set a flag, so a thread passes it on.
extern "C" void onInterrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

Terminal::Terminal() : interactive_(platform::errorsGoToTerminal()) {
  std::signal(SIGINT, onInterrupt);
  watcher_ = std::jthread([this](const std::stop_token& done) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!done.stop_requested()) {
      if (never.wait_for(lock, done, std::chrono::milliseconds(50),
                         [] { return interrupted.load(); })) {
        stop_.request_stop();
        return;
      }
    }
  });
}

Terminal::~Terminal() {
  if (lineOpen_) std::cerr << kClearLine;
}

Job Terminal::job(Trace* trace) {
  return {stop_.get_token(), [this](const Progress& progress) { show(progress); }, trace};
}

void Terminal::show(const Progress& progress) {
  if (sinceShown_.seconds() < (interactive_ ? 0.2 : 5)) return;
  sinceShown_ = {};
  std::string text = progress.activity;
  if (progress.fraction)
    text += ", " + std::to_string(static_cast<int>(100 * *progress.fraction)) + "%";
  if (progress.secondsLeft >= 1)
    text += ", about " + formatDuration(*progress.secondsLeft) + " left";
  std::cerr << (interactive_ ? kClearLine + text : text + "\n");
  lineOpen_ = interactive_;
}

}  // namespace fibra::cli
