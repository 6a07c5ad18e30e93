#pragma once

#include <span>

#include "fibra/gpu_check/inputs.hpp"
#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {

/// Prints the table of non-negative CP, Poisson CP, the row solves and Tucker, for the files and
/// for generated inputs.
void benchmarkMethods(Report& report, std::span<const Input> files, double bandwidth);

}  // namespace fibra::gpu
