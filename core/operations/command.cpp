#include <algorithm>

#include "fibra/base/platform/platform.hpp"
#include "fibra/expression/language/tokens.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra {
namespace {

std::string shellWord(const std::string& text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  return platform::quotedForShell(text);
}

/// A path that starts with a dash would be taken for a flag.
std::string pathWord(const std::string& path) {
  return shellWord(path.starts_with('-') ? "./" + path : path);
}

std::string flagsFor(Parameters parameters, const Arguments& arguments) {
  std::string flags;
  for (const Parameter& parameter : parameters) {
    const auto given = arguments.find(parameter.name);
    if (given == arguments.end() || given->second == parameter.defaultValue) continue;
    const std::string text = valueText(parameter, given->second);
    const bool isPath =
        parameter.type == ParameterType::Model || parameter.type == ParameterType::File;
    flags += parameter.type == ParameterType::Flag ? " --" + parameter.name
             : isPath                              ? " --" + parameter.name + " " + pathWord(text)
                                                   : flagWith(parameter.name, text);
  }
  return flags;
}

std::string inputWords(const Input& input, const Given& given, const std::string& word) {
  if (!input.flag.empty()) return " --" + input.flag + " " + pathWord(word);
  if (!input.named) return " " + pathWord(word);
  const std::string& name = given.name;
  // A random operand that the text spells out needs no input.
  if (std::holds_alternative<RandomOperand>(given.operand) && name.starts_with("random:"))
    return {};
  const bool plain = !name.starts_with('-') && name.find_first_of("=\"") == std::string::npos;
  return " " + shellWord(plain ? name : expression::spelled(name)) + "=" + shellWord(word);
}

}  // namespace

std::string flagWith(const std::string& name, const std::string& text) {
  return " --" + name + (text.starts_with('-') ? "=" : " ") + shellWord(text);
}

std::string commandFor(const Call& call, std::span<const std::string> inputs,
                       const Arguments& reading) {
  const Operation& operation = *call.operation;
  std::string command = "fibra-cli " + operation.command();
  if (operation.text) command += " " + (operation.text->areFiles ? pathWord : shellWord)(call.text);
  for (std::size_t k = 0; k < call.inputs.size(); ++k)
    command += inputWords(operation.input(call.inputs[k].role), call.inputs[k], inputs[k]);
  Lists rest = call.lists;
  for (const Words& list : operation.lists) {
    for (const std::string& word : call.list(list.name))
      command += list.areFiles ? " " + pathWord(word) : flagWith(list.name, word);
    rest.erase(list.name);
  }
  command += flagsFor(operation.parameters(call.arguments), call.arguments);
  // These are arguments that must be spelled out, though they are the default.
  for (const auto& [name, words] : rest) {
    for (const std::string& word : words) command += flagWith(name, word);
  }
  return command + flagsFor(readParameters(), reading);
}

}  // namespace fibra
