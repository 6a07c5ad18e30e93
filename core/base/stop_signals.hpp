#pragma once

#include <functional>
#include <thread>

namespace fibra {

/// Turns Ctrl+C, SIGTERM and SIGHUP into one call of `onStop`, on a thread of its own. A second
/// Ctrl+C ends the program, as does a SIGTERM that comes a while after the first signal. It is for
/// programs: the engine leaves signals alone.
class StopSignals {
 public:
  explicit StopSignals(std::function<void()> onStop);

 private:
  std::jthread watcher_;
};

}  // namespace fibra
