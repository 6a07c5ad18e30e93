#include "fibra/gui/session/item_facts.hpp"

#include <cmath>

#include "fibra/gui/views/plan_view.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"

namespace fibra::gui {
namespace {

QString valuesText(const Statistics& statistics) {
  if (statistics.counts()) return "counts";
  return statistics.minimum < 0 ? "signed" : "non-negative";
}

QString tuckerTitle(const ModelFacts& model) {
  return model.run && model.run->absentUnknown ? "Tucker, absent cells unknown" : "Tucker";
}

/// "8", or "4 × 4 × 3" for a Tucker model.
QString rankText(const Item& model) {
  return model.isTucker() ? qt(formatShape(model.tuckerRanks))
                          : countText(model.modelFacts()->weights.size());
}

void addDiagnostics(Facts& facts, const FitRun& run) {
  if (run.heldOut) {
    facts.emplace_back("Held-out error", numberText(run.heldOut->error, 4));
    facts.emplace_back("…guessing the mean", numberText(run.heldOut->errorOfMean, 4));
  }
  if (run.coreConsistency) {
    facts.emplace_back("Core consistency", *run.coreConsistency < 0
                                               ? "below 0"
                                               : QString::number(*run.coreConsistency, 'f', 1));
  }
  if (run.stability) facts.emplace_back("Stability", QString::number(*run.stability, 'f', 3));
  if (run.splitHalf) facts.emplace_back("Split-half", QString::number(*run.splitHalf, 'f', 3));
  if (run.degenerate()) facts.emplace_back("Degenerate", "yes");
}

}  // namespace

QString densityText(const Shape& shape, std::uint64_t entries) {
  return numberText(100 * density(shape, entries), 3) + '%';
}

std::vector<Choice> choicesFor(const NeedsChoice& question, Parameters parameters) {
  std::vector<Choice> choices;
  for (const auto& [key, label] : question.options()) choices.push_back({key, label});
  for (const Parameter& parameter : parameters) {
    if (parameter.name != question.parameter() || !choices.empty()) continue;
    choices = parameter.choices;
    // Leaving it as it was would only bring the question back.
    std::erase_if(
        choices, [&](const Choice& choice) { return parameter.defaultValue == Value(choice.key); });
  }
  return choices;
}

QString summaryOf(const Item& item) {
  if (isNumber(item)) return numberText(item.dataFacts()->statistics.sum, 10);
  if (const DataFacts* data = item.dataFacts()) {
    return QString("%1 · %2").arg(qt(formatShape(item.shape)).remove(' '),
                                  qt(formatCount(data->statistics.entries, "entry", "entries")));
  }
  const ModelFacts& model = *item.modelFacts();
  if (!model.run) {
    return "model of rank " + rankText(item) +
           (item.fitToData ? " · fit " + numberText(*item.fitToData, 4) : "");
  }
  if (item.sweep) return "suggests rank " + rankText(item);
  return QString("fit %1 · %2")
      .arg(numberText(model.run->fit, 4),
           qt(formatCount(model.run->iterations(), "iteration", "iterations")));
}

Facts mainFactsOf(const Item& item) {
  if (isNumber(item)) return {{"Value", summaryOf(item)}};
  Facts facts{{"Shape", qt(formatShape(item.shape))}};
  if (const DataFacts* data = item.dataFacts()) {
    const Statistics& statistics = data->statistics;
    facts.emplace_back("Entries", countText(statistics.entries));
    if (data->absentUnknown) facts.emplace_back("Absent cells are", "unknown");
    if (statistics.entries == 0) return facts;
    facts.emplace_back("Density", densityText(item.shape, statistics.entries));
    facts.emplace_back("Sum", numberText(statistics.sum));
    facts.emplace_back("Norm", numberText(statistics.norm));
    if (statistics.nonFinite > 0) facts.emplace_back("NaN or Inf", countText(statistics.nonFinite));
    if (statistics.nonFinite == statistics.entries) return facts;
    facts.emplace_back("Values", valuesText(statistics));
    facts.emplace_back(
        "Range", numberText(statistics.minimum, 4) + " to " + numberText(statistics.maximum, 4));
    return facts;
  }
  const ModelFacts& model = *item.modelFacts();
  if (model.run || item.isTucker())
    facts.emplace_back("Method",
                       item.isTucker() ? tuckerTitle(model) : qt(methodTitle(*model.run)));
  facts.emplace_back(item.isTucker() ? "Ranks"
                     : item.sweep    ? "Suggested rank"
                                     : "Rank",
                     rankText(item));
  if (item.fitToData) facts.emplace_back("Fit to the data", numberText(*item.fitToData));
  if (!model.run) return facts;
  facts.emplace_back("Fit", numberText(model.run->fit));
  facts.emplace_back("Variance explained", percentText(model.run->varianceExplained(), 2));
  if (const auto value = model.run->logLikelihood)
    facts.emplace_back("Log-likelihood",
                       numberText(std::abs(*value) > 1e5 ? std::round(*value) : *value));
  addDiagnostics(facts, *model.run);
  facts.emplace_back("Iterations", countText(model.run->iterations()));
  facts.emplace_back("Ended", qt(describeStop(*model.run)));
  return facts;
}

QString planText(const MemoryPlan& memory, const std::string& device, const DeviceReason& reason) {
  return QString("Needs %1 of memory; %2 is available.\nRuns on: %3.")
      .arg(qt(formatBytes(memory.bytes)), qt(formatBytes(memory.availableBytes)),
           qt(withReason(device, reason)));
}

}  // namespace fibra::gui
