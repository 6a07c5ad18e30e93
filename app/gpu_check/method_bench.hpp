#pragma once

#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {

/// The table of non-negative CP, Poisson CP, the row solves and Tucker, for the files and for
/// generated inputs.
void benchmarkMethods(Report& report);

}  // namespace fibra::gpu
