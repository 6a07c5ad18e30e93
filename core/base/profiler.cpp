#include "fibra/base/profiler.hpp"

#include <algorithm>
#include <condition_variable>

#include "fibra/base/system.hpp"

namespace fibra {
namespace {

/// The pause between samples grows with the job, so an hour takes a few thousand.
constexpr double kShortestPause = 0.005;
constexpr double kPauseShare = 0.005;

}  // namespace

Profiler::Profiler(const Job& job)
    : trace_(job.trace),
      job_{job.stop, job.onProgress, &trace_},
      residentAtStart_(residentMemory()) {
  trace_.sampleMemory(kMainMemory, 0);
  sampler_ = std::jthread([this](const std::stop_token& done) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!never.wait_for(
        lock, done,
        std::chrono::duration<double>(std::max(kShortestPause, kPauseShare * trace_.now())),
        [&] { return done.stop_requested(); })) {
      sampleMemory();
    }
  });
}

void Profiler::sampleMemory() {
  trace_.sampleMemory(kMainMemory, std::max(residentMemory(), residentAtStart_) - residentAtStart_);
}

Profile Profiler::profile() const {
  Profile profile;
  profile.seconds = trace_.now();
  profile.kernels = trace_.totals();
  return profile;
}

TimelinePtr Profiler::timeline() {
  sampleMemory();
  return std::make_shared<const Timeline>(trace_.timeline());
}

}  // namespace fibra
