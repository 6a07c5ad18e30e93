#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fibra/operations/parameter.hpp"

namespace fibra::cli {

/// What the user asked for.
struct Request {
  std::string command;
  std::string input;
  std::optional<std::string> output;
  std::optional<std::string> traceFile;
  bool json = false;
  Arguments readArguments;
  Arguments arguments;                ///< The command's own.
  std::vector<std::string> operands;  ///< Of a product, in place of `input`.
  std::optional<std::string> profileFile;
  bool compare = false;

  std::vector<std::string> inputs() const {
    return operands.empty() ? std::vector{input} : operands;
  }
};

/// Returns nothing once it has printed the help or the version. Throws `UsageError`.
std::optional<Request> parseCommandLine(int argc, char** argv);

}  // namespace fibra::cli
