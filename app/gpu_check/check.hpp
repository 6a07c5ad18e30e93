#pragma once

namespace fibra::gpu {

enum class Times { Shown, Hidden };

/// All of fibra-gpu-check. Returns 0 if all that ran passed, 1 if not, 2 for wrong usage, and 77 if
/// nothing could run.
int runCheck(int argc, char** argv, Times times);

}  // namespace fibra::gpu
