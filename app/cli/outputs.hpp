#pragma once

#include <filesystem>
#include <functional>

#include "fibra/cli/command_line.hpp"

namespace fibra::cli {

/// Throws if one of the command's outputs is one of its inputs, or another of its outputs. A
/// project may be added to. `moreInputs` are those that the command's words do not name.
void checkOutputs(const Request& request, std::vector<std::filesystem::path> moreInputs = {});

using ResultWriter = std::function<std::vector<std::string>(const std::filesystem::path&)>;

/// Writes a result that took work to make, and returns the warnings. If `output` fails, the result
/// goes to a new project, which the error names.
std::vector<std::string> writeOrRescue(const std::filesystem::path& output,
                                       const ResultWriter& write);

}  // namespace fibra::cli
