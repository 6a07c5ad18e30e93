#include <algorithm>

#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/export.hpp"
#include "fibra/operations/product_operation.hpp"
#include "fibra/operations/read_operation.hpp"

namespace fibra {
namespace {

std::string shellWord(const std::string& text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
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
    flags += " --" + parameter.name;
    const std::string text = valueText(parameter, given->second);
    if (parameter.type != ParameterType::Flag) {
      flags += " " + (parameter.type == ParameterType::Model ? pathWord(text) : shellWord(text));
    }
  }
  return flags;
}

}  // namespace

std::string commandFor(const Recipe& recipe, const std::string& input,
                       const Arguments& readArguments) {
  if (recipe.operation != "cp")
    return "fibra-cli info " + pathWord(input) + flagsFor(readParameters(), recipe.arguments);
  return "fibra-cli cp " + pathWord(input) + flagsFor(cpParameters(), recipe.arguments) +
         flagsFor(readParameters(), readArguments);
}

std::string commandForProduct(const Recipe& recipe, std::span<const std::string> inputs,
                              const Arguments& readArguments) {
  const ProductKind kind =
      recipe.operation == keyOf(ProductKind::Sddmm) ? ProductKind::Sddmm : ProductKind::Multiply;
  std::string command = "fibra-cli " + std::string(keyOf(kind));
  for (const std::string& input : inputs) command += " " + pathWord(input);
  return command + flagsFor(productParameters(kind), recipe.arguments) +
         flagsFor(readParameters(), readArguments);
}

}  // namespace fibra
