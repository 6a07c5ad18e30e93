#include <algorithm>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/operation.hpp"
#include "fibra/project/record_json.hpp"
#include "fibra/records/cluster_run.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra {
namespace {

std::string fileName(const std::string& path) {
  return std::filesystem::path(path).filename().string();
}

void addLine(std::string& lines, const std::string& line) {
  lines += (lines.empty() ? "" : "\n") + line;
}

void describeDevice(const FactWriter& out, bool onGpu, const std::string& device,
                    const DeviceReason& reason) {
  out.fact("device_name", device, "Ran on", withReason(device, reason));
  out.keys({{"device", onGpu ? "gpu" : "cpu"}});
  if (!reason.text.empty())
    out.keys({{"device_reason", reason.text}, {"device_estimate", toJson(reason)}});
}

/// `Run` is that of a fit or of a product.
template <class Run>
void describeComputing(const FactWriter& out, const Run& run, const DeviceReason& reason) {
  describeDevice(out, run.onGpu, run.device, reason);
  out.fact("layout", run.layout, "Layout", run.layout);
  out.fact("streamed", run.streamed, "Streamed", run.streamed ? "yes" : "");
  out.row("Preparing", formatTime(run.prepareSeconds));
  out.row("Computing", formatTime(run.computeSeconds));
}

void describeCluster(const FactWriter& out, const ClusterRun& run) {
  std::set<std::string> hosts;
  for (const ProcessRun& process : run.processes) hosts.insert(process.host);
  out.fact("cluster", toJson(run), "Processes",
           formatCount(run.processes.size()) + ", on " +
               formatCount(hosts.size(), "computer", "computers"));
  if (!run.schedule.empty()) {
    out.row("Grid", formatted("{} × {}", run.gridRows, run.gridColumns));
    out.fact("schedule", run.schedule, "Schedule",
             argumentLabel(*findParameter(withClusterParameters({}, {}, true), "schedule"),
                           run.schedule));
  }
  out.in(Section::Detail).row("Why that schedule", run.reason);
  out.fact("bytes_moved", run.bytesMoved(), "Bytes moved", formatBytes(run.bytesMoved()));
  out.row("…predicted", formatBytes(run.predictedBytes));
  out.row("Moved in set-up", formatBytes(run.setupBytes));
}

void describeRows(const FactWriter& out, const TableRun& run) {
  std::string files;
  for (const TableFile& file : run.files) addLine(files, fileName(file.path));
  out.row(run.files.size() == 1 ? "File" : formatCount(run.files.size()) + " files", files);
  out.row("Rows read", formatCount(run.rows));
  out.row("Rows used", formatCount(run.rowsUsed()));
  out.row("Rows dropped", formatCount(run.rows - run.rowsUsed()));
  for (const DroppedRows& rows : run.dropped)
    out.in(Section::Detail).row("Dropped", formatCount(rows.count) + ": " + rows.reason);
  out.row("Time zone", run.timeZone);
}

void describeReading(const FactWriter& out, const ReadReport& reading) {
  if (reading.format.empty()) return;
  out.row("Format", reading.format);
  out.row("Entries listed", formatCount(reading.entriesRead));
  out.row("Duplicates summed", formatCount(reading.duplicates));
  out.row("Indices from", formatCount(reading.indexBase));
}

void describeInputs(const FactWriter& out, const Operation& operation, const Recipe& recipe) {
  if (operation.text && operation.text->areFiles) out.row("File", fileName(recipe.input));
  if (!operation.group.empty()) out.row("Step", operation.title);
  std::size_t next = 0;
  for (const Input& input : operation.inputs) {
    std::string names;
    for (bool more = input.kept == Kept::AsOperand; more && recipe.hasOperand(next, input.role);
         more = input.named || input.many) {
      addLine(names, recipe.operands[next++].name);
    }
    out.row(input.label.empty() ? input.role : input.label, names);
  }
}

void describeArguments(const FactWriter& out, const Operation& operation,
                       const Arguments& arguments) {
  for (const Parameter& parameter : operation.parameters(arguments)) {
    const auto found = arguments.find(parameter.name);
    if (found == arguments.end() || found->second == Value(false)) continue;
    std::string text = argumentLabel(parameter, found->second);
    // A narrow panel can break a list only at a space.
    if (parameter.name == "columns-as" && text.find(',') != std::string::npos)
      text.insert(text.find(',') + 1, " ");
    const bool said = std::ranges::any_of(out.report.facts, [&](const Fact& fact) {
      return fact.label == parameter.label && !fact.text.empty() && fact.section != Section::Detail;
    });
    if (!said && (!parameter.advanced || found->second != parameter.defaultValue))
      out.row(parameter.label, text);
    out.in(Section::Options).row(parameter.label, text);
  }
}

}  // namespace

void describePlan(const FactWriter& out, const ExpressionRun& run, const DeviceReason& reason) {
  std::string kernels;
  std::set<std::string> listed;
  for (const PlanStep& step : run.steps) {
    if (step.origin != PlanStep::Origin::Given && listed.insert(step.kernel).second)
      addLine(kernels, step.kernel);
  }
  out.fact("plan", toJson(run), "Kernels", kernels);
  out.keys({{"streamed", std::ranges::any_of(run.steps, &PlanStep::streamed)}});
  describeDevice(out, run.usesGpu(), run.device, reason);
}

void describeOrigin(const FactWriter& out, const Item& item) {
  const Record& record = item.record;
  const DeviceReason reason = record.profile ? record.profile->deviceReason : DeviceReason();
  // A project from a later Fibra may name an operation that this one lacks.
  const Operation* operation = findOperation(item.recipe.operation);
  if (operation != nullptr) describeInputs(out, *operation, item.recipe);
  if (const ModelFacts* model = item.modelFacts()) {
    if (model->run) describeComputing(out, *model->run, reason);
  } else if (record.product) {
    out.fact("kernel", record.product->kernel, "Kernel", record.product->kernel);
    describeComputing(out, *record.product, reason);
  } else if (record.expression) {
    describePlan(out, *record.expression, reason);
    out.row("Planning", formatTime(record.expression->planSeconds));
    out.row("Computing", formatTime(record.expression->computeSeconds));
  } else if (record.table) {
    describeRows(out, *record.table);
  } else if (item.dataFacts()->report.entriesRead > 0) {
    describeReading(out, item.dataFacts()->report);
  }
  if (record.cluster) describeCluster(out, *record.cluster);
  if (operation != nullptr) describeArguments(out, *operation, item.recipe.arguments);
}

}  // namespace fibra
