#pragma once

#include <string>
#include <vector>

namespace fibra::cli {

struct ArgumentHelp {
  std::vector<std::string> flags;  ///< "-o" and "--output". None if it is given by position.
  std::string placeholder;         ///< "FILE" or "f64|f32". Empty for a flag without a value.
  std::string help;
  std::string defaultText;
  bool required = false;

  bool operator==(const ArgumentHelp&) const = default;
};

struct CommandHelp {
  std::string name;  ///< "cp", "prepare slice", or empty for the program itself.
  std::string help;
  std::vector<ArgumentHelp> arguments;
};

/// All that `--help` tells, for the manual page and the shells. A command precedes its own
/// commands.
std::vector<CommandHelp> describeCommands();

}  // namespace fibra::cli
