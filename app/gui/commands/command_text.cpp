#include "fibra/gui/commands/command_text.hpp"

#include <QFileInfo>

#include "fibra/gui/session/item_facts.hpp"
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

}  // namespace

std::string commandOf(const Document& document, Item result, Paths paths) {
  if (paths == Paths::Relative) makePathsRelative(result, folderOf(document));
  const Call call = callOf(result, document.project());
  std::optional<Arguments> reading;
  std::vector<std::string> inputs;
  for (const Operand& operand : call.operands()) {
    const Item* data = std::get_if<Item>(&operand);
    inputs.push_back(data != nullptr ? inputOf(document, *data, reading, paths)
                                     : std::get<RandomOperand>(operand).name());
  }
  return commandFor(call, inputs, reading.value_or(Arguments()));
}

}  // namespace fibra::gui
