#pragma once

#include "fibra/cli/command_line.hpp"

namespace fibra::cli {

/// Runs the command and prints its result.
void runCommand(const Request& request, const Devices& devices, Launch launch = {});

}  // namespace fibra::cli
