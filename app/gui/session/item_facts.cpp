#include "fibra/gui/session/item_facts.hpp"

#include <algorithm>

#include "fibra/operations/cluster/mpirun.hpp"
#include "fibra/operations/data/import_operation.hpp"

namespace fibra::gui {
namespace {

QString resultText(const Estimate& found) {
  const QString shape = "Result: " + qt(formatShape(found.shape.value()));
  if (!found.entries)
    return shape + ", sparse, whose entries are not counted beforehand, nor in the memory below.";
  const QString entries = qt(formatCount(*found.entries, "entry", "entries"));
  if (found.kernel.empty()) return shape + ", with " + entries + '.';
  return QString("%1, %2, with %3 in %4.")
      .arg(shape, found.dense ? "dense" : "sparse", entries, qt(formatBytes(found.resultBytes)));
}

/// Throws if several processes are all to run on this computer, and do not fit.
QString memoryText(const MemoryPlan& memory, const Arguments& arguments) {
  const QString bytes = qt(formatBytes(memory.bytes));
  const QString available = qt(formatBytes(memory.availableBytes)) + " is available.";
  if (!arguments.contains("processes")) return "Needs " + bytes + " of memory; " + available;
  const auto hostFile = argument<std::string>(arguments, "hostfile");
  const bool elsewhere = hostFile && namesOtherHosts(*hostFile);
  const QString need = "Needs at least " + bytes + " of memory " +
                       (elsewhere ? "for each process." : "in all; " + available);
  if (!elsewhere && memory.bytes > memory.availableBytes) throw Error(need.toStdString());
  return need;
}

}  // namespace

Facts factsIn(const Report& report, Section section) {
  constexpr qsizetype kLongest = 160;
  Facts facts;
  for (const Fact& fact : report.facts) {
    const QString text = qt(fact.text);
    if (fact.section == section && !text.isEmpty())
      facts.emplace_back(qt(fact.label), text.size() > kLongest ? text.left(kLongest) + "…" : text);
  }
  return facts;
}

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

QString estimateText(const Call& call, const Context& context) {
  const Estimate found = estimate(call, context);
  QStringList lines;
  if (found.shape) lines << resultText(found);
  if (!found.kernel.empty())
    lines << "Kernel: " + qt(found.kernel) + " (" + qt(found.kernelReason) + ").";
  if (!found.device.empty())
    lines << memoryText(found.memory, call.arguments)
          << "Runs on: " + qt(withReason(found.device, found.reason)) + '.';
  if (found.memory.streamed) lines << "The data does not fit there at once, and will be streamed.";
  for (const std::string& warning : found.warnings) lines << qt(warning);
  return lines.join('\n');
}

}  // namespace fibra::gui
