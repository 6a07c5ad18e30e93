#include <QFileInfo>

#include "fibra/gui/session/cluster_facts.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/operations/products/expression_operation.hpp"
#include "fibra/operations/products/product_operation.hpp"

namespace fibra::gui {
namespace {

/// A list of labels or of files can be of any length.
QString shortened(const QString& text) {
  constexpr qsizetype kLongest = 160;
  return text.size() > kLongest ? text.left(kLongest) + "…" : text;
}

/// Recipes can come from a later Fibra, so a value is shown whatever its type.
QString argumentText(const Parameter& parameter, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    for (const Choice& choice : parameter.choices) {
      if (choice.key == *text) return qt(choice.label);
    }
    return parameter.type == ParameterType::File ? QFileInfo(qt(*text)).fileName()
                                                 : shortened(qt(*text));
  }
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    return parameter.type == ParameterType::Size ? qt(formatBytes(*whole))
                                                 : QString::number(*whole);
  }
  if (const auto* real = std::get_if<double>(&value)) return numberText(*real);
  return std::get<bool>(value) ? "yes" : "no";
}

/// With `all`, also those that have their default.
void addArguments(Facts& facts, Parameters parameters, const Arguments& arguments, bool all) {
  for (const Parameter& parameter : parameters) {
    const auto found = arguments.find(parameter.name);
    if (found == arguments.end() || parameter.required) continue;
    if (!all && found->second == parameter.defaultValue) continue;
    facts.emplace_back(qt(parameter.label), argumentText(parameter, found->second));
  }
}

/// Returns the item's arguments without those that the facts now hold.
Arguments addProcesses(Facts& facts, const Item& item) {
  Arguments others = item.recipe.arguments;
  if (!item.cluster) return others;
  for (const auto& fact : clusterFactsOf(*item.cluster)) facts.push_back(fact);
  for (const char* name : {"processes", "schedule", "grid"}) others.erase(name);
  return others;
}

QString ranOn(const std::string& device, const Item& item) {
  return qt(withReason(device, item.profile ? item.profile->deviceReason : DeviceReason()));
}

Facts productFactsOf(const Item& item) {
  const ProductRun& run = *item.product;
  const ProductKind kind = productKindOf(item.recipe.operation);
  const QString letters = kind == ProductKind::Sddmm ? "SXY" : "AB";
  Facts facts;
  for (const OperandName& operand : item.recipe.operands)
    facts.emplace_back(letters.mid(std::ssize(facts), 1), qt(operand.name));
  facts.emplace_back("Kernel", qt(run.kernel));
  facts.emplace_back("Ran on", ranOn(run.device, item));
  const Arguments options = addProcesses(facts, item);
  if (!run.layout.empty() && !item.cluster) facts.emplace_back("Layout", qt(run.layout));
  if (run.streamed) facts.emplace_back("In panels", "yes");
  facts.emplace_back("Preparing", timeText(run.prepareSeconds));
  facts.emplace_back("Computing", timeText(run.computeSeconds));
  addArguments(facts, productParameters(kind), options, false);
  return facts;
}

Facts expressionFactsOf(const Item& item) {
  const ExpressionRun& run = *item.expression;
  QStringList operands;
  for (const OperandName& operand : item.recipe.operands) operands << qt(operand.name);
  QStringList kernels;
  for (const PlanStep& step : run.steps) {
    if (step.origin != PlanStep::Origin::Given) kernels << qt(step.kernel);
  }
  kernels.removeDuplicates();
  Facts facts{{"Operands", shortened(operands.join('\n'))},
              {"Kernels", shortened(kernels.join('\n'))},
              {"Ran on", ranOn(run.device, item)},
              {"Planning", timeText(run.planSeconds)},
              {"Computing", timeText(run.computeSeconds)}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.isEmpty(); });
  addArguments(facts, expressionParameters(), item.recipe.arguments, false);
  return facts;
}

Facts importFactsOf(const Item& item) {
  const TableRun& run = *item.table;
  QStringList files;
  for (const TableFile& file : run.files) files << QFileInfo(qt(file.path)).fileName();
  Facts facts{{files.size() == 1 ? "File" : countText(files.size()) + " files",
               shortened(files.join('\n'))},
              {"Rows read", countText(run.rows)},
              {"Rows used", countText(run.rowsUsed())},
              {"Rows dropped", countText(run.rows - run.rowsUsed())}};
  if (!run.timeZone.empty()) facts.emplace_back("Time zone", qt(run.timeZone));
  Arguments others = item.recipe.arguments;
  others.erase("timezone");
  addArguments(facts, importParameters(), others, false);
  return facts;
}

Facts preparationFactsOf(const Item& item) {
  const Preparation& step = *findPreparation(item.recipe.operation);
  Facts facts{{"Step", qt(step.title)}};
  std::vector<Parameter> parameters(step.parameters.begin(), step.parameters.end());
  for (Parameter& parameter : parameters) parameter.required = false;
  addArguments(facts, parameters, item.recipe.arguments, true);
  return facts;
}

}  // namespace

bool isImported(const Item& item) { return item.recipe.operation == "import"; }
bool isPrepared(const Item& item) { return findPreparation(item.recipe.operation) != nullptr; }
bool isRead(const Item& item) {
  return !item.recipe.input.empty() && !isImported(item) && !isPrepared(item) &&
         item.recipe.operation != "eval";
}

QStringList droppedRowsOf(const TableRun& run) {
  QStringList lines;
  for (const auto& [reason, count, example] : run.dropped) {
    lines << qt(formatCount(count, "row", "rows") + ": " + reason +
                (example.empty() ? "" : " (" + example + ')'));
  }
  return lines;
}

QStringList otherWarningsOf(const std::vector<std::string>& warnings, const TableRun& run) {
  QStringList others;
  for (const std::string& warning : warnings) {
    if (std::ranges::none_of(run.dropped, [&](const DroppedRows& rows) {
          return table::sentenceFor(rows) == warning;
        }))
      others << qt(warning);
  }
  return others;
}

Facts originOf(const Item& item) {
  if (item.product) return productFactsOf(item);
  if (item.expression) return expressionFactsOf(item);
  if (isPrepared(item)) return preparationFactsOf(item);
  if (item.table) return importFactsOf(item);
  Facts facts;
  if (!item.recipe.input.empty())
    facts.emplace_back("File", QFileInfo(qt(item.recipe.input)).fileName());
  if (const DataFacts* data = item.dataFacts()) {
    const ReadReport& report = data->report;
    if (report.format.empty()) return facts;
    facts.emplace_back("Format", qt(report.format));
    facts.emplace_back("Entries listed", countText(report.entriesRead));
    facts.emplace_back("Duplicates summed", countText(report.duplicates));
    facts.emplace_back("Indices from", countText(report.indexBase));
    addArguments(facts, readParameters(), item.recipe.arguments, false);
  } else if (const auto& run = item.modelFacts()->run) {
    facts.emplace_back("Ran on", ranOn(run->device, item));
    Arguments options = addProcesses(facts, item);
    if (!run->layout.empty()) facts.emplace_back("Layout", qt(run->layout));
    if (run->streamed) facts.emplace_back("Streamed", "yes");
    facts.emplace_back("Time", qt(formatDuration(run->prepareSeconds + run->computeSeconds)));
    if (!item.recipe.operands.empty())
      facts.emplace_back("Started from", qt(item.recipe.operands[0].name));
    const Parameters all = item.isTucker() ? tuckerParameters() : cpParameters();
    options.erase("method");
    addArguments(facts, all, options, true);
  }
  return facts;
}

}  // namespace fibra::gui
