#pragma once

#include "fibra/cli/command_line.hpp"
#include "fibra/cli/report.hpp"

namespace fibra::cli {

Report importTables(const Request& request, const Job& job);
Report prepareData(const Request& request, const Job& job);

}  // namespace fibra::cli
