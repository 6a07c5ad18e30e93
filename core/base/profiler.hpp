#pragma once

#include "fibra/base/job.hpp"
#include "fibra/base/trace.hpp"

namespace fibra {

/// Records a job while it lives: its events, and the program's main memory.
class Profiler {
 public:
  /// The events also go to the trace of `job`, if it has one.
  explicit Profiler(const Job& job);

  /// The job to hand to the work.
  const Job& job() const { return job_; }
  /// Of all until now, without a device or ceilings.
  Profile profile() const;
  TimelinePtr timeline();

 private:
  Trace trace_;
  Job job_;
};

}  // namespace fibra
