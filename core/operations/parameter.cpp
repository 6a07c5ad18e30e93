#include "fibra/operations/parameter.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra {
namespace {

constexpr std::string_view kSizeUnits = "KMGT";

/// Reads a number off the front of `text`.
template <class Number>
std::optional<Number> takeNumber(std::string_view& text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

template <class Number>
std::optional<Value> wholeField(std::string_view text) {
  const auto number = takeNumber<Number>(text);
  return number && text.empty() ? std::optional<Value>(*number) : std::nullopt;
}

/// "512M", "1.5 GiB", "4096"
std::optional<Value> parseSize(std::string_view text) {
  std::optional bytes = takeNumber<double>(text);
  if (!bytes) return std::nullopt;
  if (text.starts_with(' ')) text.remove_prefix(1);
  std::string unit = lowerCase(text);
  if (const std::size_t power =
          unit.empty() ? std::string::npos : lowerCase(kSizeUnits).find(unit[0]);
      power != std::string::npos) {
    *bytes = std::ldexp(*bytes, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  if ((!unit.empty() && unit != "b") || !(std::abs(*bytes) < 0x1p63)) return std::nullopt;
  return static_cast<std::int64_t>(*bytes);
}

std::string expectation(const Parameter& parameter) {
  const std::string range =
      formatted("from {} to {}", formatNumber(parameter.minimum), formatNumber(parameter.maximum));
  std::string keys;
  for (const Choice& choice : parameter.choices) keys += (keys.empty() ? "" : ", ") + choice.key;
  switch (parameter.type) {
    case ParameterType::Flag:
      return "true or false";
    case ParameterType::Integer:
      return "a whole number " + range;
    case ParameterType::Real:
      return "a number " + range;
    case ParameterType::Choice:
      return (parameter.choices.size() > 1 ? "one of " : "") + keys;
    case ParameterType::Size:
      return "a size such as 512M or 4G";
    case ParameterType::Model:
      return "a file that holds a model";
    case ParameterType::Text:
      return "some text";
    case ParameterType::File:
      return "a file";
    case ParameterType::Mode:
      return "a mode's name or number";
  }
  return {};
}

[[noreturn]] void refuse(const Parameter& parameter, std::string_view text) {
  throw UsageError(formatted("{} (--{}) must be {}, but is \"{}\".", parameter.label,
                             parameter.name, expectation(parameter), text));
}

bool isValid(const Parameter& parameter, const Value& value) {
  const auto inRange = [&](const auto* number) {
    return number != nullptr && static_cast<double>(*number) >= parameter.minimum &&
           static_cast<double>(*number) <= parameter.maximum;
  };
  const auto* text = std::get_if<std::string>(&value);
  switch (parameter.type) {
    case ParameterType::Flag:
      return std::holds_alternative<bool>(value);
    case ParameterType::Integer:
    case ParameterType::Size:
      return inRange(std::get_if<std::int64_t>(&value));
    case ParameterType::Real:
      return inRange(std::get_if<double>(&value));
    case ParameterType::Choice:
      return text != nullptr && std::ranges::count(parameter.choices, *text, &Choice::key) > 0;
    case ParameterType::Model:
    case ParameterType::Text:
    case ParameterType::File:
    case ParameterType::Mode:
      return text != nullptr && !text->empty();
  }
  return false;
}

}  // namespace

Value parseValue(const Parameter& parameter, std::string_view text) {
  std::optional<Value> value;
  std::string_view bare = text.substr(0, text.find_last_not_of(' ') + 1);
  bare.remove_prefix(std::min(bare.find_first_not_of(' '), bare.size()));
  switch (parameter.type) {
    case ParameterType::Flag:
      if (bare == "true" || bare == "false") value = bare == "true";
      break;
    case ParameterType::Integer:
      value = wholeField<std::int64_t>(bare);
      break;
    case ParameterType::Real:
      value = wholeField<double>(bare);
      break;
    case ParameterType::Choice:
      value = lowerCase(bare);
      break;
    case ParameterType::Size:
      value = parseSize(bare);
      break;
    case ParameterType::Model:
    case ParameterType::File:
      value = std::string(text);
      break;
    case ParameterType::Text:
    case ParameterType::Mode:
      value = std::string(bare);
      break;
  }
  if (!value || !isValid(parameter, *value)) refuse(parameter, text);
  return *value;
}

std::string valueText(const Parameter& parameter, const Value& value) {
  const auto* bytes = std::get_if<std::int64_t>(&value);
  if (parameter.type == ParameterType::Size && bytes != nullptr && *bytes > 0) {
    for (std::size_t power = kSizeUnits.size(); power > 0; --power) {
      const std::int64_t unit = std::int64_t{1} << (10 * power);
      if (*bytes % unit == 0) return formatted("{}{}", *bytes / unit, kSizeUnits[power - 1]);
    }
  }
  return std::visit([](const auto& held) { return formatted("{}", held); }, value);
}

Arguments completeArguments(Parameters parameters, Arguments given) {
  for (auto& [name, value] : given) {
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter == parameters.end())
      throw UsageError(formatted("There is no parameter \"{}\".", name));
    if (const auto* whole = std::get_if<std::int64_t>(&value);
        whole != nullptr && parameter->type == ParameterType::Real) {
      value = static_cast<double>(*whole);
    }
    if (!isValid(*parameter, value)) refuse(*parameter, valueText(*parameter, value));
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.defaultValue) given.try_emplace(parameter.name, *parameter.defaultValue);
    if (parameter.required && !given.contains(parameter.name)) {
      throw UsageError(formatted("{} (--{}) is required.", parameter.label, parameter.name));
    }
  }
  return given;
}

const Parameter* findParameter(Parameters parameters, std::string_view name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found != parameters.end() ? &*found : nullptr;
}

std::string argumentLabel(const Parameter& parameter, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    const auto choice = std::ranges::find(parameter.choices, *text, &Choice::key);
    if (choice != parameter.choices.end()) return choice->label;
    return parameter.type == ParameterType::File ? std::filesystem::path(*text).filename().string()
                                                 : *text;
  }
  if (const auto* whole = std::get_if<std::int64_t>(&value))
    return parameter.type == ParameterType::Size ? formatBytes(*whole) : std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&value)) return formatNumber(*real);
  return std::get<bool>(value) ? "yes" : "no";
}

Parameter threadsParameter() {
  return {.name = "threads",
          .type = ParameterType::Integer,
          .label = "Threads",
          .help = "The most CPU threads to use. Unless set: one for each core.",
          .minimum = 1,
          .maximum = 4096,
          .advanced = true};
}

int threadsOf(const Arguments& arguments) {
  return static_cast<int>(argument<std::int64_t>(arguments, "threads").value_or(0));
}

}  // namespace fibra
