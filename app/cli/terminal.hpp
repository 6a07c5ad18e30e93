#pragma once

#include <string>

#include "fibra/base/job.hpp"
#include "fibra/base/stop_signals.hpp"
#include "fibra/base/trace.hpp"

namespace fibra::cli {

/// Shows progress on stderr, and turns Ctrl+C, SIGTERM and SIGHUP into a stop request.
class Terminal {
 public:
  Terminal();
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  Job job(Trace* trace);
  /// Takes the progress off the screen, before something else is printed.
  void clearLine();

 private:
  void show(const Progress& progress);

  bool interactive_;
  Stopwatch sinceShown_;
  bool lineOpen_ = false;
  std::stop_source stop_;
  StopSignals signals_;
};

}  // namespace fibra::cli
