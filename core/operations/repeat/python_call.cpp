#include "fibra/operations/repeat/python_call.hpp"

#include <algorithm>
#include <array>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra {
namespace {

std::string joined(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

std::vector<std::string> literals(std::span<const std::string> texts) {
  std::vector<std::string> all(texts.size());
  std::ranges::transform(texts, all.begin(), pythonLiteral);
  return all;
}

struct PythonArguments {
  std::vector<std::string> positional;
  std::vector<std::string> keywords;

  void add(std::string_view name, const std::string& value) {
    keywords.push_back(pythonName(name) + '=' + value);
  }

  void addInputs(const Call& call, const Input& input, std::span<const std::string> inputs) {
    std::vector<std::string> given;
    for (std::size_t k = 0; k < call.inputs.size(); ++k) {
      const Given& each = call.inputs[k];
      // A random operand that the text spells out needs no input.
      if (each.role != input.role || each.name.starts_with("random:")) continue;
      given.push_back((input.named ? pythonLiteral(each.name) + ": " : "") + inputs[k]);
    }
    if (given.empty()) return;
    if (input.named) {
      positional.push_back('{' + joined(given) + '}');
    } else if (input.flag.empty()) {
      positional.push_back(joined(given));
    } else {
      add(input.flag, input.many ? '[' + joined(given) + ']' : given[0]);
    }
  }
};

}  // namespace

std::string pythonName(std::string_view name) {
  constexpr std::array kKeywords{"and",    "as", "class", "continue", "except", "from", "global",
                                 "import", "in", "is",    "lambda",   "not",    "or",   "with"};
  std::string word = lowerCase(std::string(name));
  std::ranges::replace(word, '-', '_');
  return std::ranges::count(kKeywords, word) > 0 ? word + '_' : word;
}

std::string pythonLiteral(const Value& value) {
  if (const bool* truth = std::get_if<bool>(&value)) return *truth ? "True" : "False";
  // JSON's strings and numbers are Python's too.
  return std::visit(
      [](const auto& each) {
        return Json(each).dump(-1, ' ', false, Json::error_handler_t::replace);
      },
      value);
}

std::string pythonFor(const Call& call, std::span<const std::string> inputs,
                      const std::string& name) {
  const Operation& operation = *call.operation;
  PythonArguments all;
  if (operation.text) all.positional.push_back(pythonLiteral(call.text));
  for (const Input& input : operation.inputs) all.addInputs(call, input, inputs);
  for (const Words& list : operation.lists) {
    const std::string words = joined(literals(call.list(list.name)));
    if (words.empty()) continue;
    if (list.areFiles) {
      all.positional.push_back(words);
    } else {
      all.add(list.name, '[' + words + ']');
    }
  }
  for (const Parameter& parameter : operation.parameters(call.arguments)) {
    const auto given = call.arguments.find(parameter.name);
    // A list of its name says that it must be spelled out, though it is the default.
    if (given != call.arguments.end() &&
        (given->second != parameter.defaultValue || call.lists.contains(parameter.name)))
      all.add(parameter.name, pythonLiteral(given->second));
  }
  if (!name.empty()) all.add("result-name", pythonLiteral(name));
  all.positional.insert(all.positional.end(), all.keywords.begin(), all.keywords.end());
  return formatted("fibra.{}{}({})", operation.group.empty() ? "" : operation.group + '.',
                   pythonName(operation.key), joined(all.positional));
}

}  // namespace fibra
