#include <algorithm>

#include "fibra/base/platform/platform.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/operations/products/expression_operation.hpp"
#include "fibra/operations/products/product_operation.hpp"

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

std::string flagWith(const std::string& name, const std::string& text) {
  return " --" + name + (text.starts_with('-') ? "=" : " ") + shellWord(text);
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

std::string listedFlags(const Recipe& recipe) {
  auto lists = recipe.lists;
  std::string flags;
  for (const char* name : {"mode", "share", "filter", "absent"}) {
    for (const std::string& text : lists[name]) flags += flagWith(name, text);
  }
  return flags;
}

std::string importCommand(const Recipe& recipe) {
  auto lists = recipe.lists;
  std::string command = "fibra-cli import";
  for (const std::string& file : lists["table"]) command += " " + pathWord(file);
  return command + listedFlags(recipe) + flagsFor(importParameters(), recipe.arguments);
}

/// A random operand that the text spells out needs no input.
std::string evalCommand(const Recipe& recipe, std::span<const std::string> inputs) {
  std::string command = "fibra-cli eval " + shellWord(recipe.input);
  for (std::size_t n = 0; n < inputs.size(); ++n) {
    const std::string& name = recipe.lists.at("names").at(n);
    if (recipe.operands.at(n).id == kNoItem && name.starts_with("random:")) continue;
    const bool plain = !name.starts_with('-') && name.find_first_of("=\"") == std::string::npos;
    command +=
        " " + shellWord(plain ? name : expression::spelled(name)) + "=" + shellWord(inputs[n]);
  }
  return command + flagsFor(expressionParameters(), recipe.arguments);
}

}  // namespace

std::string commandFor(const Recipe& recipe, const std::string& input,
                       const Arguments& readArguments) {
  if (recipe.operation == "import") return importCommand(recipe);
  if (const Preparation* step = findPreparation(recipe.operation)) {
    return "fibra-cli prepare " + recipe.operation + " " + pathWord(input) +
           flagsFor(step->parameters, recipe.arguments) + flagsFor(readParameters(), readArguments);
  }
  std::string flags;
  if (recipe.operation == "cp") {
    flags = flagsFor(cpParametersFor(recipe.arguments), recipe.arguments);
  } else if (recipe.operation == "sweep") {
    flags = flagsFor(sweepParametersFor(recipe.arguments), recipe.arguments);
  } else if (recipe.operation == "tucker") {
    flags = flagsFor(tuckerParameters(), recipe.arguments);
  } else {
    return "fibra-cli info " + pathWord(input) + flagsFor(readParameters(), recipe.arguments);
  }
  return "fibra-cli " + recipe.operation + " " + pathWord(input) + flags + listedFlags(recipe) +
         flagsFor(readParameters(), readArguments);
}

std::string commandForProduct(const Recipe& recipe, std::span<const std::string> inputs,
                              const Arguments& readArguments) {
  if (recipe.operation == "eval")
    return evalCommand(recipe, inputs) + flagsFor(readParameters(), readArguments);
  const ProductKind kind = productKindOf(recipe.operation);
  std::string command = "fibra-cli " + std::string(keyOf(kind));
  for (const std::string& input : inputs) command += " " + pathWord(input);
  return command + flagsFor(productParameters(kind), recipe.arguments) +
         flagsFor(readParameters(), readArguments);
}

}  // namespace fibra
