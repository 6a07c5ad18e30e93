#pragma once

#include "fibra/cli/command_line.hpp"
#include "fibra/cli/report.hpp"
#include "fibra/operations/devices/devices.hpp"

namespace fibra::cli {

/// `eval`: reads, plans, computes and writes. Sets `profile` to the result's.
Report evaluateExpression(const Request& request, const Devices& devices, const Job& job,
                          Profile& profile);

}  // namespace fibra::cli
