#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fibra/base/error.hpp"
#include "fibra/project/recipe.hpp"

namespace fibra {

/// An argument is missing, of the wrong type or out of range.
class UsageError : public Error {
 public:
  using Error::Error;
};

enum class ParameterType {
  Flag,     ///< bool
  Integer,  ///< std::int64_t
  Real,     ///< double
  Choice,   ///< std::string, the key of one of the choices
  Size,     ///< std::int64_t bytes, typed as "512M"
  Model,    ///< std::string: a file, or PROJECT.fibra:ITEM, that holds a model
  Text,     ///< std::string, not empty
  File,     ///< std::string: a file to read
  Mode,     ///< std::string: the name of one of the data's modes, or its number from 1
};

struct Choice {
  std::string key;    ///< "f64"
  std::string label;  ///< "Double (FP64)"
};

/// One row of an operation's table. It feeds the dialog, the flag and the recipe.
struct Parameter {
  std::string name;  ///< The flag without its dashes, and the key in `Arguments`.
  ParameterType type;
  std::string label;
  std::string help;
  std::optional<Value> defaultValue{};  ///< Without one, the parameter may be left unset…
  bool required = false;                ///< …unless it is required.
  std::optional<Value> suggestion{};    ///< What a dialog offers for a required parameter.
  double minimum = 0;                   ///< For Integer, Real and Size.
  double maximum = 0;
  std::vector<Choice> choices{};
  bool advanced = false;
};

using Parameters = std::span<const Parameter>;

/// Reads what a user typed, whatever the locale. Throws `UsageError`.
Value parseValue(const Parameter& parameter, std::string_view text);
/// The text that `parseValue` reads back as `value`.
std::string valueText(const Parameter& parameter, const Value& value);

/// Checks names, types and ranges, and fills in the defaults. Throws `UsageError`.
Arguments completeArguments(Parameters parameters, Arguments given);

/// The row that every operation has, and its value for `withThreads`.
Parameter threadsParameter();
int threadsOf(const Arguments& arguments);

/// The value of a completed argument, if it is set.
template <class T>
std::optional<T> argument(const Arguments& arguments, std::string_view name) {
  const auto found = arguments.find(name);
  if (found == arguments.end()) return std::nullopt;
  return std::get<T>(found->second);
}

}  // namespace fibra
