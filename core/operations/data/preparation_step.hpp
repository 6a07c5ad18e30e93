#pragma once

#include <numeric>

#include "fibra/base/list_text.hpp"
#include "fibra/operations/operation.hpp"
#include "fibra/prepare/scaling.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra {

struct StepInput {
  const SparseTensor& tensor;
  const Arguments& arguments;
  const Job& job;
  const Call* call = nullptr;  ///< For a step with a second input.

  std::optional<std::string> text(std::string_view name) const {
    return argument<std::string>(arguments, name);
  }
  std::vector<std::string> list(std::string_view name) const {
    return arguments.contains(name) ? splitList(text(name).value()) : std::vector<std::string>();
  }
  std::size_t mode() const { return prepare::findMode(tensor.modes(), text("mode").value()); }
  std::string modeTitle() const { return tensor.modes()[mode()].title(mode()); }

  std::vector<prepare::Runs> everyIndex() const {
    std::vector<prepare::Runs> all;
    for (const Mode& each : tensor.modes()) all.push_back({{0, each.length}});
    return all;
  }
  std::vector<std::size_t> everyMode() const {
    std::vector<std::size_t> all(tensor.order());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
};

struct Prepared {
  prepare::Scaled result;
  std::string how;  ///< It follows the data's name in the result's, and tells it from its siblings.
  bool addsUp = false;
  ModeAttributes attributes{};  ///< That it found for the result's labels.
};

struct PreparationStep {
  enum class Labels { Kept, Changed };
  /// What becomes of a cell's value.
  enum class Values { Kept, Scaled, Changed };

  const char* key;
  const char* title;
  const char* help;
  Prepared (*run)(const StepInput&);
  Labels labels;
  Values values;
  std::vector<Parameter> parameters{};
  std::optional<Input> other{};
  Call (*resolve)(Call, const Job&) = nullptr;
};

/// Those that pick, arrange or join cells, and those that change their values.
std::vector<PreparationStep> cellSteps();
/// Those that lengthen, add or describe a mode.
std::vector<PreparationStep> modeSteps();
std::vector<PreparationStep> valueSteps();
PreparationStep permuteStep();

inline Parameter modeParameter(const char* help, bool required = true) {
  return {.name = "mode",
          .type = ParameterType::Mode,
          .label = "Mode",
          .help = help,
          .required = required};
}

inline Parameter textParameter(const char* name, const char* label, const char* help,
                               bool required = false) {
  return {.name = name,
          .type = ParameterType::Text,
          .label = label,
          .help = help,
          .required = required};
}

}  // namespace fibra
