#include <array>

#include "fibra/base/list_text.hpp"
#include "fibra/devices/program_devices.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/repeat/python_call.hpp"
#include "fibra/python/bindings.hpp"

namespace fibra::python {
namespace {

Json describeParameter(const Parameter& parameter) {
  constexpr std::array kTypes{"flag",  "integer", "real", "choice", "size",
                              "model", "text",    "file", "mode"};
  Json choices = Json::array();
  for (const Choice& choice : parameter.choices) choices.push_back(choice.key);
  return {{"key", parameter.name},
          {"name", pythonName(parameter.name)},
          {"type", kTypes.at(static_cast<std::size_t>(parameter.type))},
          {"help", parameter.help},
          {"required", parameter.required},
          {"choices", choices},
          {"default", parameter.defaultValue ? pythonLiteral(*parameter.defaultValue) : ""}};
}

Json describeOperation(const Operation& operation) {
  constexpr std::array kAccepted{"data", "model", "any", "recipe"};
  constexpr std::array kYields{"report", "data", "model", "table", "item", "item", "tree"};
  Json json{{"key", operation.key},
            {"name", pythonName(operation.key)},
            {"group", operation.group},
            {"help", operation.help},
            {"advice", operation.advice},
            {"yields", kYields.at(static_cast<std::size_t>(operation.yield))},
            {"makes", !operation.made.empty()},
            {"needs_output", operation.needsOutput}};
  for (const char* list : {"inputs", "lists", "parameters", "keys"}) json[list] = Json::array();
  if (const auto& text = operation.text)
    json["text"] = {{"name", pythonName(text->name)}, {"help", text->help}};
  for (const Input& input : operation.inputs) {
    json["inputs"].push_back({{"key", input.role},
                              {"name", pythonName(input.flag.empty() ? input.role : input.flag)},
                              {"help", input.help},
                              {"accepts", kAccepted.at(static_cast<std::size_t>(input.accepts))},
                              {"optional", !input.flag.empty()},
                              {"named", input.named},
                              {"many", input.many}});
  }
  for (const Words& list : operation.lists)
    json["lists"].push_back({{"key", list.name},
                             {"name", pythonName(list.name)},
                             {"help", list.help},
                             {"files", list.areFiles}});
  for (const Parameter& parameter : operation.parameters({}))
    json["parameters"].push_back(describeParameter(parameter));
  for (const Key& key : operation.keys) json["keys"].push_back({key.name, key.meaning});
  return json;
}

std::string describeOperations() {
  Json all = Json::array();
  for (const Operation& operation : operations()) all.push_back(describeOperation(operation));
  return all.dump();
}

/// Its role, its item, and what an expression calls it.
using GivenNode = std::tuple<std::string, NodePtr, std::string>;

/// One call, and the nodes that come of it.
class Run {
 public:
  Run(const std::string& key, const std::vector<GivenNode>& inputs,
      const std::map<std::string, std::string>& arguments,
      const std::map<std::string, std::vector<std::string>>& lists, const std::string& text)
      : call_(key) {
    for (const auto& [role, node, name] : inputs) {
      call_.inputs.push_back({role, assembly_.itemOf(node), name});
      if (call_.inputs.size() == 1) assembly_.addBeneath(node);
    }
    const std::vector<Parameter> parameters = call_.operation->parameters({});
    for (const auto& [name, value] : arguments) {
      const Parameter* parameter = findParameter(parameters, name);
      if (parameter == nullptr) throw UsageError("There is no parameter \"" + name + "\".");
      call_.arguments[name] = parseValue(*parameter, value);
    }
    call_.lists.insert(lists.begin(), lists.end());
    call_.text = text;
    call_.project = std::make_shared<const Project>(assembly_.project());
  }

  /// `frame` stands in the recipe for a table's file that will not last.
  nb::tuple perform(const std::string& frame, Watched& watched) {
    const Stopwatch watch;
    Outcome outcome = withoutGil([&] { return run(call_, {*devices(), watched.job()}); });
    if (!outcome.refusal.empty()) throw DoesNotFit(outcome.refusal);
    if (!frame.empty()) forgetFiles(outcome, frame);
    if (const auto& spent = outcome.seconds)
      FactWriter{outcome.report}.keys({{"seconds",
                                        {{"read", spent->read},
                                         {"prepare", spent->prepare},
                                         {"compute", spent->compute},
                                         {"total", watch.seconds()}}}});
    std::vector<std::pair<std::string, std::string>> rows;
    for (const Fact& fact : outcome.report.facts) {
      if (!fact.text.empty() && fact.section != Section::Options)
        rows.emplace_back(fact.label, fact.text);
    }
    std::vector<NodePtr> beside;
    beside.reserve(outcome.companions.size());
    for (const auto& [model, data] : outcome.companions) beside.push_back(assembly_.addNew(model));
    return nb::make_tuple(nodesOf(outcome), beside, outcome.table, jsonOf(outcome.report), rows,
                          outcome.report.warnings);
  }

 private:
  /// Never freed, as a GPU's driver may be gone before the interpreter is.
  static const Devices* devices() {
    static const auto* const kept = new std::shared_ptr(programDevices());
    return kept->get();
  }

  static void forgetFiles(Outcome& outcome, const std::string& frame) {
    if (outcome.amended && !outcome.amended->annotations.amendments.empty())
      outcome.amended->annotations.amendments.pop_back();
    for (Item& item : outcome.items.empty() ? outcome.tree : outcome.items) {
      if (!item.record.table) continue;
      item.recipe.input = frame;
      item.recipe.lists["table"] = {frame};
      for (TableFile& file : item.record.table->files) file.path = frame;
    }
  }

  std::vector<NodePtr> nodesOf(const Outcome& outcome) {
    if (const NodePtr amended = outcome.amended ? assembly_.nodeOf(outcome.amended->id) : nullptr)
      amended->item.annotations = outcome.amended->annotations;
    std::vector<NodePtr> made;
    const auto add = [&](Item item) {
      return assembly_.add(made.emplace_back(assembly_.addNew(std::move(item))));
    };
    addTree(outcome.tree, add, std::identity());
    for (Item item : outcome.items) {
      // A description hands back its input.
      const Item* same = call_.operation->made.empty() ? call_.project->find(item.id) : nullptr;
      if (same != nullptr && same->content == item.content) return {assembly_.nodeOf(item.id)};
      if (!made.empty()) item.parent = assembly_.add(made.back());
      add(std::move(item));
    }
    return made;
  }

  Assembly assembly_;
  Call call_;
};

}  // namespace

void bindOperations(nb::module_& module) {
  using Texts = std::vector<std::string>;
  module.def("operations", describeOperations).def("join_list", [](const Texts& members) {
    return joinList(members);
  });
  nb::class_<Run>(module, "Run")
      .def(nb::init<const std::string&, const std::vector<GivenNode>&,
                    const std::map<std::string, std::string>&, const std::map<std::string, Texts>&,
                    const std::string&>())
      .def("perform", &Run::perform);
}

}  // namespace fibra::python
