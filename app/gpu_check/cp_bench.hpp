#pragma once

#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {

/// The table of CP-ALS on resident tensors, for the files and for generated inputs.
void benchmarkCp(Report& report);
/// CP-ALS with room for about a third of the tensor.
void benchmarkStreaming(Report& report);

}  // namespace fibra::gpu
