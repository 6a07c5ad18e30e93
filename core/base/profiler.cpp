#include "fibra/base/profiler.hpp"

namespace fibra {

Profiler::Profiler(const Job& job) : trace_(job.trace), job_{job.stop, {}, &trace_} {
  trace_.sampleMainMemory();
  // A long step, such as reading, ends no event but reports often.
  job_.onProgress = [this, report = job.onProgress](const Progress& progress) {
    trace_.sampleMainMemoryIfDue();
    if (report) report(progress);
  };
}

Profile Profiler::profile() const {
  Profile profile;
  profile.seconds = trace_.now();
  profile.kernels = trace_.totals();
  return profile;
}

TimelinePtr Profiler::timeline() {
  trace_.sampleMainMemory();
  return std::make_shared<const Timeline>(trace_.timeline());
}

}  // namespace fibra
