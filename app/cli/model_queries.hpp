#pragma once

#include "fibra/cli/command_line.hpp"
#include "fibra/cli/report.hpp"

namespace fibra::cli {

/// `predict`
Report predictCells(const Request& request, const Job& job);
/// `match`
Report matchComponents(const Request& request, const Job& job);

}  // namespace fibra::cli
