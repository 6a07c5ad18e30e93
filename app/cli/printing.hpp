#pragma once

#include "fibra/cli/command_line.hpp"

namespace fibra::cli {

/// Warnings go to stderr. The facts and any table go to stdout, as text or as one JSON object.
void print(const Request& request, const Outcome& outcome, const Job& job);

}  // namespace fibra::cli
