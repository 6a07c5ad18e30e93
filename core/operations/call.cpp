#include "fibra/operations/call.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra {

Call::Call(std::string_view key, std::vector<Operand> operands, Arguments given)
    : operation(&operationFor(key)), arguments(std::move(given)) {
  if (operands.size() > operation->inputs.size())
    throw UsageError(formatted("{} takes {} inputs.", key, operation->inputs.size()));
  for (Operand& operand : operands)
    inputs.push_back({operation->inputs[inputs.size()].role, std::move(operand)});
}

Call::Call(const Recipe& recipe)
    : operation(&operationFor(recipe.operation)),
      arguments(recipe.arguments),
      lists(recipe.lists),
      text(recipe.input) {
  lists.erase("names");
  lists.erase("roles");
}

const Item* Call::find(std::string_view role) const {
  const auto found = std::ranges::find(inputs, role, &Given::role);
  return found != inputs.end() ? std::get_if<Item>(&found->operand) : nullptr;
}

std::vector<Operand> Call::operands() const {
  std::vector<Operand> all(inputs.size());
  std::ranges::transform(inputs, all.begin(), &Given::operand);
  return all;
}

std::span<const std::string> Call::list(std::string_view name) const {
  const auto found = lists.find(name);
  return found != lists.end() ? found->second : std::span<const std::string>();
}

void Call::drop(std::string_view role) {
  std::erase_if(inputs, [&](const Given& given) { return given.role == role; });
}

Recipe Call::recipe() const {
  Recipe made{operation->key, text, arguments, {}, lists};
  for (const Parameter& parameter : operation->parameters(arguments)) {
    if (parameter.onlyPrints) made.arguments.erase(parameter.name);
  }
  std::vector<Given> ordered = inputs;
  std::ranges::stable_sort(ordered, {},
                           [&](const Given& given) { return &operation->input(given.role); });
  const bool ambiguous = std::ranges::any_of(ordered, [&](const Given& given) {
    return operation->input(given.role).many && !operation->input(given.role).flag.empty();
  });
  for (const Given& given : ordered) {
    const Input& input = operation->input(given.role);
    if (input.kept != Kept::AsOperand) continue;
    const auto* item = std::get_if<Item>(&given.operand);
    made.operands.push_back(
        item != nullptr ? OperandName{item->id, item->name}
                        : OperandName{kNoItem, std::get<RandomOperand>(given.operand).name()});
    if (ambiguous) made.lists["roles"].push_back(given.role);
    if (input.named) made.lists["names"].push_back(given.name);
  }
  return made;
}

Call callOf(const Item& item, const Project& project, IfGone gone) {
  const Recipe& recipe = item.recipe;
  if (findOperation(recipe.operation) == nullptr)
    throw Error(formatted("There is no record of how \"{}\" was made.", item.name));
  Call call(recipe);
  const auto add = [&](const Input& input, const OperandName& operand, const std::string& name) {
    if (const Item* found = project.find(operand.id)) {
      call.inputs.push_back({input.role, *found, name});
    } else if (const auto random = parseRandomOperand(operand.name)) {
      call.inputs.push_back({input.role, *random, name});
    } else if (input.flag.empty() || (gone == IfGone::Refuse && input.kept == Kept::AsOperand)) {
      throw Error(formatted("\"{}\" was made from {}, which is not in the project.", item.name,
                            operand.name));
    }
  };
  std::size_t next = 0;
  for (const Input& input : call.operation->inputs) {
    if (input.kept == Kept::AsParent) add(input, {item.parent, "its data set"}, {});
    for (bool more = input.kept == Kept::AsOperand; more && recipe.hasOperand(next, input.role);
         ++next) {
      add(input, recipe.operands[next], input.named ? recipe.lists.at("names").at(next) : "");
      more = input.named || input.many;
    }
  }
  // Modes are held fixed at those of a start.
  if (call.find("start") == nullptr && !call.arguments.contains("init"))
    call.arguments.erase("fixed");
  return call;
}

}  // namespace fibra
