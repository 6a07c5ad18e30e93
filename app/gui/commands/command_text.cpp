#include "fibra/gui/commands/command_text.hpp"

#include <QFileInfo>

#include "fibra/gui/session/fit_request.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/products/product_operation.hpp"
#include "fibra/project/source_paths.hpp"

namespace fibra::gui {
namespace {

/// Empty until the project has been saved.
std::filesystem::path folderOf(const Document& document) {
  return pathOf(document.path()).parent_path();
}

/// A command reads all its files in one way, which the first of them settles.
std::string inputOf(const Document& document, const Item& data, std::optional<Arguments>& reading,
                    Paths paths) {
  const auto shown = [&](const std::string& file) {
    return paths == Paths::Absolute ? file : relativePath(file, folderOf(document));
  };
  const Recipe& recipe = data.recipe;
  const bool hasFile = isRead(data) && QFileInfo::exists(qt(recipe.input));
  if (hasFile && reading.value_or(recipe.arguments) == recipe.arguments) {
    reading = recipe.arguments;
    return shown(recipe.input);
  }
  if (const auto name = document.savedName(data.id))
    return shown(document.path().toStdString()) + ':' + *name;
  throw Error(hasFile ? "A command reads all its files with the same options, and “" + data.name +
                            "” needs others. Save the project first."
                      : "A command reads its data from a file, and “" + data.name +
                            "” is not in one yet. Save the project first.");
}

/// For a fit that started from a model of the project.
std::string commandFromStart(const Document& document, const Item& result, Paths paths) {
  const Item start = itemOf(operandsOf(result, document.project()).front());
  Item plain = result;
  plain.recipe.operands.clear();
  std::optional<Arguments> reading = Arguments();
  plain.recipe.arguments["init"] = inputOf(document, start, reading, Paths::Absolute);
  return commandOf(document, plain, paths);
}

}  // namespace

std::vector<Operand> inputsOf(const Item& result, const Project& project) {
  if (result.expression && result.recipe.operands.empty()) return {};
  return operandsOf(result, project);
}

std::string commandOf(const Document& document, Item result, Paths paths) {
  if (fitKindOf(result) && !result.recipe.operands.empty())
    return commandFromStart(document, result, paths);
  if (paths == Paths::Relative) makePathsRelative(result, folderOf(document));
  if (isImported(result)) return commandFor(result.recipe, "");
  std::optional<Arguments> reading;
  std::vector<std::string> inputs;
  for (const Operand& operand : inputsOf(result, document.project())) {
    const Item* data = std::get_if<Item>(&operand);
    inputs.push_back(data != nullptr ? inputOf(document, *data, reading, paths)
                                     : std::get<RandomOperand>(operand).name());
  }
  const Arguments readArguments = reading.value_or(Arguments());
  return result.product || result.expression
             ? commandForProduct(result.recipe, inputs, readArguments)
             : commandFor(result.recipe, inputs.front(), readArguments);
}

}  // namespace fibra::gui
