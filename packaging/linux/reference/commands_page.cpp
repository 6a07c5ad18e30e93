#include "fibra/operations/operation.hpp"
#include "reference.hpp"

namespace fibra::cli {
namespace {

constexpr const char* kStart = R"(# Commands, flags and keys

This page is generated from the table of operations. [The command line](command-line.md) says how inputs are named, and
what the exit status means.
)";

constexpr const char* kFlagsHead = "\n| Argument | Default | Meaning |\n|---|---|---|\n";

std::string rowOf(const ArgumentHelp& argument) {
  const std::string flags = joined(argument.flags, ", ");
  const char* gap = flags.empty() || argument.placeholder.empty() ? "" : " ";
  return formatted("| `{}{}{}` | {} | {} |\n", flags, gap, escaped(argument.placeholder, "|"),
                   argument.required ? "required" : argument.defaultText,
                   escaped(argument.help, "|*<"));
}

std::string keysTable(std::span<const Key> keys) {
  std::string rows;
  for (const Key& key : keys) rows += formatted("| `{}` | {} |\n", key.name, key.meaning);
  return rows.empty() ? rows : "\n| JSON key | Meaning |\n|---|---|\n" + rows;
}

}  // namespace

std::string commandsPage(Commands commands) {
  std::string text = kStart;
  std::string common;
  for (const CommandHelp& command : commands.subspan(1)) {
    const Operation* operation = findOperation(command.name.substr(command.name.rfind(' ') + 1));
    if (operation == nullptr) continue;  // It is a group.
    text += formatted("\n## {}\n\n`fibra-cli {}`\n\n{}\n", command.name, synopsis(command),
                      command.help);
    std::string own;
    std::vector<std::string> named;
    for (const ArgumentHelp& argument : command.arguments) {
      const std::string row = rowOf(argument);
      if (!isCommon(argument, commands)) {
        own += row;
        continue;
      }
      named.push_back(argument.flags.back());
      if (common.find(row) == std::string::npos) common += row;
    }
    text += (own.empty() ? own : kFlagsHead + own) + "\n[Common flags](#common-flags): `" +
            joined(named, "`, `") + "`.\n" + keysTable(operation->keys);
  }
  return text + "\n## Common flags\n" + kFlagsHead + common +
         "\n## Common JSON keys\n\nKeys are added in later releases, but never removed or renamed. "
         "A number that is NaN or "
         "infinite is `null`.\n" +
         keysTable(sharedKeys());
}

}  // namespace fibra::cli
