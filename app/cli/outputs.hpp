#pragma once

#include <filesystem>
#include <functional>

#include "fibra/cli/command_line.hpp"

namespace fibra::cli {

/// Throws if one of the command's outputs cannot be written, is one of the call's inputs, or is
/// another output. A project may be added to.
void checkOutputs(const Request& request, const Call& call);

/// Of a coupled data set's model, from 1: "model-coupled1.npz".
std::filesystem::path besideOutput(const std::filesystem::path& output, std::size_t number);

using ResultWriter = std::function<std::vector<std::string>(const std::filesystem::path&)>;

/// Writes a result that took work to make, and returns the warnings. If `output` fails, the result
/// goes to a new project, which the error names.
std::vector<std::string> writeOrRescue(const std::filesystem::path& output,
                                       const ResultWriter& write);

}  // namespace fibra::cli
