#pragma once

#include "fibra/operations/parameter.hpp"

namespace fibra {

/// `own`, and then those of a run on several processes, of which a product has more.
std::vector<Parameter> withClusterParameters(std::vector<Parameter> own, const Arguments& arguments,
                                             bool product);

bool isClusterParameter(std::string_view name);

/// How many processes completed arguments ask for, or 0 for a run within this program. Throws
/// `UsageError` for a host file without them.
int processesOf(const Arguments& arguments);

/// The rows of the grid that completed arguments ask for, or 0. Throws `UsageError`.
int gridRowsOf(const Arguments& arguments);

}  // namespace fibra
