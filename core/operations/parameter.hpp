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
  /// Set while the other arguments leave it without effect: "with this method".
  std::string idle{};
  bool repeats = false;  ///< A text whose flag can come several times. They are joined with commas.
  bool onlyPrints = false;  ///< It changes no result, so neither a recipe nor a dialog has it.
};

using Parameters = std::span<const Parameter>;

/// Reads what a user typed, whatever the locale. Throws `UsageError`.
Value parseValue(const Parameter& parameter, std::string_view text);
/// The text that `parseValue` reads back as `value`.
std::string valueText(const Parameter& parameter, const Value& value);

/// Checks names, types and ranges, and fills in the defaults. Throws `UsageError`.
Arguments completeArguments(Parameters parameters, Arguments given);

/// Null if there is none of that name.
const Parameter* findParameter(Parameters parameters, std::string_view name);
/// The argument's label among its parameter's choices, or else the argument as people read it.
std::string argumentLabel(const Parameter& parameter, const Value& value);

/// The row that every operation has, and its value for `withThreads`.
Parameter threadsParameter();
int threadsOf(const Arguments& arguments);

/// The value of an argument, if it is set and of that type.
template <class T>
std::optional<T> argument(const Arguments& arguments, std::string_view name) {
  const auto found = arguments.find(name);
  const T* value = found != arguments.end() ? std::get_if<T>(&found->second) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

}  // namespace fibra
