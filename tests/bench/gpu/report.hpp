#pragma once

#include <cmath>
#include <functional>
#include <iostream>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/gpu_check/check.hpp"

namespace fibra::gpu {

inline void print(const std::string& line) { std::cout << line << '\n' << std::flush; }

/// What the parts of fibra-gpu-check share: its failures, its clock and its way with figures.
class Report {
 public:
  Report(bool quick, Times times) : quick_(quick), times_(times) {}

  bool quick() const { return quick_; }
  std::size_t failures() const { return failures_; }

  void attempt(const std::string& name, const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception& error) {
      ++failures_;
      print(formatted("FAILED {}: {}", name, error.what()));
    }
  }

  /// Unless the program has run for `latestStart` seconds.
  void attemptInTime(const std::string& name, double latestStart,
                     const std::function<void()>& action) {
    if (quick_ || clock_.seconds() <= latestStart) return attempt(name, action);
    print(name + " was skipped for lack of time.");
  }

  std::string figure(double value, int decimals) const {
    if (!std::isfinite(value) || value < 0) throw Error("a time could not be measured");
    return measured(formatted("{:.{}f}", value, decimals));
  }
  /// For any text that follows from a time.
  std::string measured(const std::string& text) const {
    return times_ == Times::Shown ? text : "-";
  }

 private:
  Stopwatch clock_;
  bool quick_;
  Times times_;
  std::size_t failures_ = 0;
};

}  // namespace fibra::gpu
