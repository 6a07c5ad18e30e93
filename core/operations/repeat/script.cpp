#include <map>

#include "fibra/base/formatted.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/repeat/amendments.hpp"
#include "fibra/operations/repeat/python_call.hpp"
#include "fibra/operations/repeat/repeat.hpp"

namespace fibra {
namespace {

constexpr std::string_view kScriptProject = "analysis.fibra";

class ScriptWriter {
 public:
  ScriptWriter(const Project& project, Language language)
      : project_(project), inPython_(language == Language::Python) {}

  /// After all that it needs, unless it has been written. Returns how later lines name it.
  std::string write(const Item& item) {
    const Recipe& recipe = item.recipe;
    if (recipe.input.starts_with("random:")) return asInput(recipe.input);
    // The parent comes first, as its clusters may need this very item.
    if (const Item* parent = project_.find(item.parent)) write(*parent);
    const auto [known, isNew] = names_.try_emplace(item.id);
    if (!isNew) return known->second;
    if (recipe.operation == "import" && !std::filesystem::path(recipe.input).is_absolute())
      throw Error(formatted("\"{}\" was imported from {}, and a script needs a file.", item.name,
                            recipe.input));
    const Call call =
        recipe.operation == "import" ? Call(recipeToRepeat(item)) : callOf(item, project_);
    std::vector<std::string> inputs;
    for (const Operand& operand : call.operands()) {
      const auto* input = std::get_if<Item>(&operand);
      inputs.push_back(input != nullptr ? write(*input)
                                        : asInput(std::get<RandomOperand>(operand).name()));
    }
    const std::string name = known->second =
        inPython_ ? formatted("{}{}", item.modelFacts() != nullptr ? "model" : "data", ++made_)
                  : formatted("{}:{}", kScriptProject, item.name);
    lines_ += inPython_ ? formatted("{} = {}\n", name, pythonFor(call, inputs, item.name))
                        : formatted("{}{} -o {}\n", commandFor(call, inputs),
                                    flagWith("result-name", item.name), kScriptProject);
    results_ += ", " + name;
    for (const Recipe& step : item.annotations.amendments) {
      const Item* subject = subjectOf(step, item, project_);
      if (subject == nullptr || findOperation(subject->recipe.operation) == nullptr) continue;
      amend(*subject, write(*subject), Call(step));
    }
    return name;
  }

  std::string text() const {
    if (inPython_)
      return formatted("import fibra\n\n{}fibra.Project({}).save({})\n", lines_,
                       results_.substr(std::min<std::size_t>(2, results_.size())),
                       pythonLiteral(std::string(kScriptProject)));
    return formatted(
        "#!/bin/sh\nset -e\nif [ -e {0} ]; then echo '{0} exists already.' >&2; exit 1; fi\n{1}",
        kScriptProject, lines_);
  }

 private:
  std::string asInput(const std::string& text) const {
    return inPython_ ? pythonLiteral(text) : text;
  }

  void amend(const Item& item, const std::string& name, Call call) {
    call.inputs = {{call.operation->inputs.at(0).role, item}};
    const std::array inputs{name};
    lines_ += inPython_ ? pythonFor(call, inputs, "") : commandFor(call, inputs);
    lines_ += !inPython_ && call.operation->yield == Yield::Annotations
                  ? formatted(" -o {}\n", kScriptProject)
                  : "\n";
  }

  const Project& project_;
  bool inPython_;
  std::map<ItemId, std::string> names_;
  std::size_t made_ = 0;
  std::string lines_;
  std::string results_;
};

}  // namespace

std::string scriptOf(const Item& item, const Project& project, Language language) {
  ScriptWriter writer(project, language);
  writer.write(item);
  for (const Item& each : item.parent == kNoItem ? treeOf(item, project) : std::vector<Item>()) {
    if (findOperation(each.recipe.operation) != nullptr) writer.write(each);
  }
  return writer.text();
}

Operation scriptOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{{"python", ParameterType::Flag, "In Python",
                                   "Write it in Python, and not for the shell.", false}};
  };
  return {.key = "script",
          .title = "Script",
          .help = "Print the commands that make an item, with all that it was made from.",
          .inputs = {{"PROJECT",
                      "PROJECT.fibra:ITEM. For a data set from a file, or a project with one, all "
                      "beneath it is made too.",
                      Accepts::Recipe, Kept::Not}},
          .parameters = parameters,
          .keys = {{"script", "The commands"}},
          .run = [](const Call& call, const Context& /*context*/) {
            if (!call.project)
              throw UsageError("Only a project has steps to write down. Name a .fibra file.");
            const bool python = argument<bool>(call.arguments, "python").value();
            Outcome outcome{.text = scriptOf(call.first(), *call.project,
                                             python ? Language::Python : Language::Shell)};
            FactWriter{outcome.report}.keys({{"script", outcome.text}});
            return outcome;
          }};
}

}  // namespace fibra
