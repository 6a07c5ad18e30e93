#pragma once

#include "fibra/cli/command_line.hpp"

namespace fibra::cli {

/// All that `main` does, down to printing errors. Returns the exit status. `adapt` may change or
/// refuse the request, and says how its processes are started.
int runProgram(int argc, char** argv, const std::function<Launch(Request&)>& adapt = {});

}  // namespace fibra::cli
