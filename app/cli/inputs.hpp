#pragma once

#include "fibra/cli/command_line.hpp"

namespace fibra::cli {

/// The request's call with its inputs read, and their bulk data at hand unless other processes are
/// to read that. Their warnings go to the report.
Call loadInputs(const Request& request, const Job& job, Report& report);

}  // namespace fibra::cli
