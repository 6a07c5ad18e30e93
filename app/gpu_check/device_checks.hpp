#pragma once

#include "fibra/conformance/suite.hpp"
#include "fibra/gpu/variants.hpp"
#include "fibra/gpu_check/report.hpp"

/// The parts that ask whether the GPU computes rightly.
namespace fibra::gpu {

/// Whether a reason for not opening a GPU says that there is none. One that is there and cannot be
/// used is a failure.
inline bool meansNoGpu(std::string_view problem) { return problem.starts_with("no CUDA "); }

/// Opens the GPU and records its name. Throws `Skipped` if there is none.
BackendPtr openCard(Report& report, const GpuOptions& options = {});

void nameCard(Report& report);
void runSelfTest(Report& report);
void runConformance(Report& report, const std::vector<conformance::Case>& cases,
                    const Variant& variant);
/// Launches the kernels that take most of a job's time, at a real size and few times: a profiler
/// replays each launch.
void runHotKernels(Report& report);

}  // namespace fibra::gpu
