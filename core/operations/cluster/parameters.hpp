#pragma once

#include "fibra/operations/parameter.hpp"

namespace fibra {

/// `own`, and then processes, hostfile and schedule. A product also has grid and fetch.
std::vector<Parameter> withClusterParameters(std::vector<Parameter> own, bool product);

bool isClusterParameter(std::string_view name);

/// How many processes completed arguments ask for, or 0 for a run within this program. Throws
/// `UsageError` for a host file without them.
int processesOf(const Arguments& arguments);

/// Of those that are set without `processes`.
void warnOfClusterParameters(const Arguments& arguments, std::vector<std::string>& warnings);

/// The rows of the grid that completed arguments ask for, or 0. Throws `UsageError`.
int gridRowsOf(const Arguments& arguments);

}  // namespace fibra
