#pragma once

#include "fibra/gpu_check/report.hpp"

/// Whole runs of fibra-cli on the CPU, on the GPU and as `auto` chooses. They calibrate that
/// choice.
namespace fibra::gpu {

/// On generated inputs of 10⁴ to 10⁸ entries.
void runCpJobs(Report& report);
void runMethodJobs(Report& report);
void runProductJobs(Report& report);

/// CP-ALS on the user's files.
void runFiles(Report& report);

}  // namespace fibra::gpu
