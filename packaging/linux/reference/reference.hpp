#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "fibra/base/formatted.hpp"
#include "fibra/cli/command_help.hpp"

namespace fibra::cli {

using Commands = std::span<const CommandHelp>;

std::string manualPage(Commands commands);
/// docs/reference/commands.md
std::string commandsPage(Commands commands);
std::string bashCompletion(Commands commands);
std::string zshCompletion(Commands commands);
std::string fishCompletion(Commands commands);

/// With `escape` before each character that is among `special`.
inline std::string escaped(std::string_view text, std::string_view special,
                           std::string_view escape = "\\") {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += escape;
    result += letter;
  }
  return result;
}

inline std::string joined(std::span<const std::string> words, std::string_view between) {
  std::string result;
  for (const std::string& word : words) result.append(result.empty() ? "" : between).append(word);
  return result;
}

inline std::string synopsis(const CommandHelp& command) {
  std::string text = command.name;
  for (const ArgumentHelp& argument : command.arguments) {
    if (argument.flags.empty()) {
      text += " " + argument.placeholder;
    } else if (argument.required) {
      text += formatted(" {} {}", argument.flags.back(), argument.placeholder);
    }
  }
  return text;
}

/// A flag that many commands share is explained once, and only named under each.
inline bool isCommon(const ArgumentHelp& argument, Commands commands) {
  const auto has = [&](const CommandHelp& command) {
    return std::ranges::count(command.arguments, argument) > 0;
  };
  return !argument.flags.empty() && std::ranges::count_if(commands, has) >= 4;
}

}  // namespace fibra::cli
