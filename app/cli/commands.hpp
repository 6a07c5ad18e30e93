#pragma once

#include "fibra/cli/command_line.hpp"
#include "fibra/operations/cluster/processes.hpp"

namespace fibra::cli {

/// Runs the command and prints its result.
void runCommand(const Request& request, const Devices& devices, const Launch& launch = {});

}  // namespace fibra::cli
