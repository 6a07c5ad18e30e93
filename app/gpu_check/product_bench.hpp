#pragma once

#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {

/// The table of products and their aims, for the files and for generated inputs.
void benchmarkProducts(Report& report);

}  // namespace fibra::gpu
