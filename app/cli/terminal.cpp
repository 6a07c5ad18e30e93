#include "fibra/cli/terminal.hpp"

#include <iostream>
#include <utility>

#include "fibra/base/format.hpp"
#include "fibra/base/platform/platform.hpp"

namespace fibra::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

Terminal::Terminal()
    : interactive_(platform::errorsGoToTerminal()), signals_([this] { stop_.request_stop(); }) {}

Terminal::~Terminal() { clearLine(); }

void Terminal::clearLine() {
  if (std::exchange(lineOpen_, false)) std::cerr << kClearLine;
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
