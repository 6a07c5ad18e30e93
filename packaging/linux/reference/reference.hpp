#pragma once

#include <span>
#include <string>

#include "fibra/cli/command_help.hpp"

namespace fibra::cli {

using Commands = std::span<const CommandHelp>;

std::string manualPage(Commands commands);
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

}  // namespace fibra::cli
