#include "fibra/operations/findings/attributes.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/findings/calendar.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/source_rows.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/table/attributes/attributes.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

/// The mode of the item above that a mode came from: by its name, or else by its place.
std::optional<std::size_t> originOf(const Item& item, const Modes& modes, std::size_t n,
                                    const Modes& above) {
  const std::string& name = modes[n].name;
  if (!name.empty() && std::ranges::count(above, name, &Mode::name) == 1)
    return std::ranges::find(above, name, &Mode::name) - above.begin();
  if (modes.size() != above.size()) return std::nullopt;
  if (item.recipe.operation == "reorder")
    return prepare::findMode(
        above, splitList(argument<std::string>(item.recipe.arguments, "order").value()).at(n));
  const Operation* made = findOperation(item.recipe.operation);
  return item.modelFacts() != nullptr || (made != nullptr && made->group == "prepare")
             ? std::optional(n)
             : std::nullopt;
}

/// `step` is the operation that led from one to the other.
AttributeList alongMode(const AttributeList& attributes, Mode from, const Mode& to,
                        std::string_view step) {
  const bool moves = step == "permute" || (step != "label" && labelsDiffer(from, to));
  if (attributes.empty() || (from.length == to.length && !moves)) return attributes;
  // A part of a mode without labels is labelled with its former numbers.
  if (to.labels && !from.labels) {
    auto numbers = std::make_shared<std::vector<std::string>>();
    for (Index i = 0; i < from.length; ++i) numbers->push_back(from.label(i));
    from.labels = std::move(numbers);
  }
  const std::vector<Index> places = matchIndices(to, from);
  AttributeList moved;
  for (const AttributePtr& each : attributes)
    moved.push_back(std::make_shared<const Attribute>(attributeAlong(*each, places)));
  return moved;
}

/// A model's attributes are kept with its data, so that its siblings have them too.
const Item& holderOf(const Call& call) {
  const Item* data = call.first().modelFacts() != nullptr ? findDataOfModel(call) : nullptr;
  return data != nullptr && data->shape == call.first().shape ? *data : call.first();
}

std::string inWords(const Attribute& attribute, Index length) {
  std::size_t unknown = 0;
  for (Index i = 0; i < length; ++i) unknown += attribute.isKnown(i) ? 0 : 1;
  return (attribute.isNumber() ? "numbers"
                               : formatCount(attribute.levels.size(), "group", "groups")) +
         (unknown > 0 ? ", unknown for " + formatCount(unknown, "label", "labels") : "");
}

table::FoundAttributes fromSourceRows(const Call& call, const Modes& modes, std::size_t mode,
                                      std::span<const std::string> names, const Job& job) {
  const Item* imported = call.project ? importBehind(holderOf(call), *call.project) : nullptr;
  if (imported == nullptr)
    throw UsageError(
        "Name a table with a row for each label. Only imported data has rows of its own to take "
        "attributes from.");
  table::checkUnchanged(imported->record.table.value());
  std::vector<table::CarriedColumn> columns;
  for (const std::string& name : names) columns.push_back({mode, name});
  if (columns.empty()) columns.push_back({mode});
  table::FoundAttributes found = table::carryColumns(
      previewImport(parseImport(imported->recipe), job).spec, modes, columns, job);
  if (std::ranges::all_of(found.attributes, &AttributeList::empty))
    throw Error(
        formatted("No other column of the imported rows has one value for each label of {}. Name a "
                  "table that has.",
                  modes[mode].title(mode)));
  return found;
}

Outcome annotate(const Call& call, const Context& context) {
  const Modes modes = call.first().modes();
  const std::size_t mode =
      prepare::findMode(modes, argument<std::string>(call.arguments, "mode").value());
  const std::optional list = argument<std::string>(call.arguments, "columns");
  const std::vector<std::string> columns = list ? splitList(*list) : std::vector<std::string>();
  const std::span tables = call.list("table");
  ImportRequest request{{tables.begin(), tables.end()}, {}, {}, call.arguments};
  for (const char* own : {"mode", "key", "columns"}) request.arguments.erase(own);
  request.arguments["header"] = "yes";
  const table::FoundAttributes found =
      tables.empty() ? fromSourceRows(call, modes, mode, columns, context.job)
                     : table::joinTable(specOf(request), modes, mode,
                                        argument<std::string>(call.arguments, "key").value_or(""),
                                        columns, context.job);
  Outcome outcome = annotated(call, found.attributes);
  if (!found.key.empty()) FactWriter{outcome.report}.fact("key", found.key, "Joined by", found.key);
  outcome.report.warn(found.warnings);
  return outcome;
}

}  // namespace

ModeAttributes inheritedAttributes(std::span<const Item> lineage) {
  const Item& item = lineage.front();
  ModeAttributes all(item.shape.size());
  const auto hasAny = [](const Item& each) { return each.annotations.attributes != nullptr; };
  if (std::ranges::none_of(lineage, hasAny)) return all;
  const Modes modes = item.modes();
  if (std::ranges::any_of(lineage.subspan(1), hasAny)) {
    const ModeAttributes theirs = inheritedAttributes(lineage.subspan(1));
    const Modes above = lineage[1].modes();
    for (std::size_t n = 0; n < modes.size(); ++n) {
      if (const std::optional origin = originOf(item, modes, n, above))
        all[n] = alongMode(theirs[*origin], above[*origin], modes[n], item.recipe.operation);
    }
  }
  const ModeAttributes own = item.attributes();
  for (std::size_t n = 0; n < modes.size(); ++n) {
    for (std::size_t twin = 0; twin < modes.size(); ++twin) {
      // Two modes that are numbered from 1 have the same labels by chance.
      const bool names = modes[n].labels && modes[twin].labels &&
                         modes[n].kind == LabelKind::Category &&
                         modes[twin].kind == LabelKind::Category;
      if (twin != n && names && !own[twin].empty() && !labelsDiffer(modes[n], modes[twin]))
        addAttributes(all[n], own[twin]);
    }
    addAttributes(all[n], own[n]);
  }
  return all;
}

ModeAttributes attributesOf(std::span<const Item> lineage, const Modes& modes) {
  ModeAttributes all = inheritedAttributes(lineage);
  for (std::size_t n = 0; n < modes.size(); ++n) {
    for (const AttributePtr& each : calendarAttributes(modes[n])) {
      if (!findAttribute(all[n], each->name)) all[n].push_back(each);
    }
  }
  return all;
}

ModeAttributes attributesOf(const Call& call, const Modes& modes) {
  const Item* data = call.find("data");
  if (data != nullptr && data->shape.size() == modes.size())
    return attributesOf(std::array{call.first(), *data}, modes);
  return attributesOf(
      call.project ? call.project->lineageOf(call.first()) : std::vector{call.first()}, modes);
}

Item withInheritedAttributes(Item item, const Project& project) {
  if (item.parent != kNoItem) item.addAttributes(inheritedAttributes(project.lineageOf(item)));
  return item;
}

AttributePtr attributeNamed(const ModeAttributes& attributes, const Modes& modes, std::size_t mode,
                            const std::string& name) {
  if (AttributePtr found = findAttribute(attributes[mode], name)) return found;
  std::vector<std::string> names;
  for (const AttributePtr& each : attributes[mode]) names.push_back(each->name);
  throw UsageError(
      formatted("{} has no attribute \"{}\". {}", modes[mode].title(mode), name,
                names.empty() ? "Add some with annotate." : "It has " + joinList(names) + '.'));
}

Outcome annotated(const Call& call, const ModeAttributes& attributes) {
  Outcome outcome{.amended = holderOf(call)};
  outcome.amended->addAttributes(attributes);
  const FactWriter out{outcome.report};
  Json added = Json::array();
  for (std::size_t n = 0; n < attributes.size(); ++n) {
    for (const AttributePtr& each : attributes[n]) {
      added.push_back(each->name);
      out.row(each->name, inWords(*each, call.first().shape[n]));
    }
  }
  out.keys({{"attributes", added}});
  return outcome;
}

Operation annotateOperation() {
  const auto parameters = [](const Arguments&) {
    std::vector<Parameter> all{
        {.name = "mode",
         .type = ParameterType::Mode,
         .label = "Mode",
         .help = "Whose labels they describe.",
         .required = true},
        {"key", ParameterType::Text, "Key column",
         "The table's column of labels. Unless set: the one that has the most."},
        {"columns", ParameterType::Text, "Columns",
         "Those to take, parted by commas. Unless set: all that describe the labels."}};
    for (const char* name : {"sheet", "delimiter", "encoding"}) {
      all.push_back(*findParameter(importParameters(), name));
      all.back().advanced = true;
    }
    all.push_back(threadsParameter());
    return all;
  };
  const auto tryOut = [](const Call& call, const Context& context) {
    const Report report = annotate(call, context).report;
    Estimate estimate;
    std::string found;
    for (const Fact& fact : report.facts) {
      if (!fact.text.empty()) found += formatted("{}: {}. ", fact.label, fact.text);
    }
    estimate.warnings = report.warnings;
    estimate.warnings.insert(estimate.warnings.begin(), found);
    return estimate;
  };
  return {.key = "annotate",
          .title = "Add attributes",
          .help = "Attach what is known of a mode's labels, such as each subject's class.",
          .inputs = {{.role = "INPUT", .accepts = Accepts::Any, .kept = Kept::Not}},
          .lists = {{"table", "TABLE",
                     "A table with a row for each label. Unless set: the rows that the data was "
                     "imported from.",
                     true}},
          .parameters = parameters,
          .yield = Yield::Annotations,
          .keys = {{"attributes", "The names of those that were added"},
                   {"key", "The column that the table was joined by"}},
          .isAmendment = true,
          .estimate = tryOut,
          .run = annotate};
}

}  // namespace fibra
