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
  decltype(Recipe::lists) lists;      ///< An import's tables, and its flags that repeat.
  std::optional<std::string> recipe;  ///< The item whose import is repeated.
  std::string preparation;
  std::optional<std::string> data;  ///< That a model is opened beside, or predicts at.
  std::vector<std::string> cells;
  /// Of `eval`, whose `input` is the expression, and whose list "names" stands beside `operands`.
  bool explain = false;
  bool planOnly = false;

  std::vector<std::string> inputs() const {
    if (const auto tables = lists.find("table"); tables != lists.end()) return tables->second;
    return operands.empty() ? std::vector{input} : operands;
  }
};

/// Returns nothing once it has printed the help or the version. Throws `UsageError`.
std::optional<Request> parseCommandLine(int argc, char** argv);

}  // namespace fibra::cli
