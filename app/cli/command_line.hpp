#pragma once

#include <optional>

#include "fibra/operations/operation.hpp"

namespace fibra::cli {

/// An input as it was typed.
struct InputText {
  std::string role;
  std::string text;
  std::string name{};
};

/// What the user asked for.
struct Request {
  Call call;  ///< Without its inputs, which are yet to be read.
  std::vector<InputText> inputs;
  Arguments reading;
  std::optional<std::string> output;
  std::optional<std::string> name;  ///< Of the result.
  std::optional<std::string> traceFile;
  std::optional<std::string> profileFile;
  std::optional<std::size_t> top;  ///< The most rows of a table.
  bool json = false;
  bool compare = false;
};

/// Returns nothing once it has printed the help or the version. Throws `UsageError`.
std::optional<Request> parseCommandLine(int argc, char** argv);

}  // namespace fibra::cli
