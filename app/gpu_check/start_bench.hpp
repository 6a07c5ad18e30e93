#pragma once

#include "fibra/gpu_check/report.hpp"

/// What a GPU costs before it does any work.
namespace fibra::gpu {

/// Opening it, its self-test and its ceilings, in this process.
void timeCard(Report& report);
/// fibra-cli on a tiny tensor, with nothing remembered of the card and then again.
void timeProgramStart(Report& report);

}  // namespace fibra::gpu
