#pragma once

#include "fibra/operations/operand.hpp"

namespace fibra {

struct Operation;

/// What a call is given for one of its operation's inputs.
struct Given {
  std::string role;
  Operand operand;
  std::string name{};  ///< What an expression calls it.
  /// Set if the operand has just been made from this item, and so is part of the outcome.
  std::optional<Item> source{};
};

/// An operation with all that it is to run on. The window, the command line and a saved recipe each
/// come down to one.
struct Call {
  const Operation* operation = nullptr;
  std::vector<Given> inputs;
  Arguments arguments;
  Lists lists;
  std::string text;  ///< An expression, or a file to read.
  /// That its first input lies in, if any. A model's data is found there.
  std::shared_ptr<const Project> project;

  Call() = default;
  /// The operands take the roles in their order. Throws `UsageError` for an unknown key.
  explicit Call(std::string_view key, std::vector<Operand> operands = {}, Arguments given = {});
  /// Without the inputs, which a recipe only names.
  explicit Call(const Recipe& recipe);

  /// Null if that input is not given, or is random.
  const Item* find(std::string_view role) const;
  /// The first input, which must be an item.
  const Item& first() const { return std::get<Item>(inputs.at(0).operand); }
  std::vector<Operand> operands() const;
  /// Empty if that list is not given.
  std::span<const std::string> list(std::string_view name) const;
  void drop(std::string_view role);

  Recipe recipe() const;
};

enum class IfGone { Refuse, DropOptional };

/// What made an item, with its inputs as they are in the project now. Throws if it has no recipe,
/// or an input is gone.
Call callOf(const Item& item, const Project& project, IfGone gone = IfGone::Refuse);

/// " --name text", quoted for the system's shell.
std::string flagWith(const std::string& name, const std::string& text);

/// The fibra-cli command of a call, quoted for the system's shell. `inputs` name the call's inputs,
/// and `reading` is how their files are read.
std::string commandFor(const Call& call, std::span<const std::string> inputs = {},
                       const Arguments& reading = {});

}  // namespace fibra
