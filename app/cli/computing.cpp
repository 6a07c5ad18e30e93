#include "fibra/cli/computing.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/compare_operation.hpp"
#include "fibra/operations/export.hpp"
#include "fibra/operations/read_operation.hpp"
#include "fibra/operations/tucker_operation.hpp"

namespace fibra::cli {
namespace {

bool isProduct(const Request& request) { return !request.operands.empty(); }

Item decompose(const Request& request, const Item& data, const Devices& devices, const Job& job) {
  const auto run = request.command == "cp"      ? runCp
                   : request.command == "sweep" ? runSweep
                                                : runTucker;
  return run(data, request.arguments, devices, job, {});
}

std::pair<double, double> prepareAndComputeSeconds(const Item& result) {
  if (result.product) return {result.product->prepareSeconds, result.product->computeSeconds};
  const CpRun& run = result.modelFacts()->run.value();
  return {run.prepareSeconds,
          result.sweep ? result.profile.value().seconds - run.prepareSeconds : run.computeSeconds};
}

void reportTimes(Report& report, const Item& result, double read, double total) {
  const auto [prepare, compute] = prepareAndComputeSeconds(result);
  report.json["seconds"] = {
      {"read", read}, {"prepare", prepare}, {"compute", compute}, {"total", total}};
  report.rows.emplace_back("Time",
                           formatted("{} reading, {} preparing, {} computing", formatDuration(read),
                                     formatDuration(prepare), formatDuration(compute)));
}

void reportComparison(Report& report, const std::vector<ComparedRun>& runs) {
  for (const ComparedRun& run : runs) {
    Json entry{{"device", run.device == DeviceKind::Cpu ? "cpu" : "gpu"},
               {"precision", run.precision == Precision::Float64 ? "f64" : "f32"},
               {"variant", run.variant}};
    if (run.problem.empty()) {
      entry.update({{"prepare", run.prepareSeconds},
                    {"compute", run.computeSeconds},
                    {"difference", run.difference},
                    {"agrees", run.agrees}});
      report.rows.emplace_back(
          run.title(), formatted("{} computing; {} ({:.1e})", formatDuration(run.computeSeconds),
                                 run.agrees ? "agrees" : "DIFFERS", run.difference));
      if (!run.agrees) report.warnings.push_back(run.title() + " gives another result.");
    } else {
      entry["problem"] = run.problem;
      report.rows.emplace_back(run.title(), "not run: " + run.problem);
    }
    report.json["comparison"].push_back(entry);
  }
}

}  // namespace

Item loadWhole(const std::string& input, const Arguments& readArguments, const Job& job) {
  Item item = loadInput(input, Wanted::Data, readArguments, job);
  if (item.dataFacts() != nullptr) item.tensor();
  return item;
}

std::vector<Item> loadOperands(const Request& request, const Job& job, Report& report) {
  Arguments arguments = request.readArguments;
  if (isProduct(request)) arguments["non-finite"] = "keep";
  const std::vector<std::string> inputs = request.inputs();
  std::vector<Item> items;
  for (const std::string& input : inputs) {
    const std::size_t first = std::ranges::find(inputs, input) - inputs.begin();
    if (first < items.size()) {
      items.push_back(items[first]);
    } else {
      report.warn(items.emplace_back(loadWhole(input, arguments, job)).warnings);
    }
  }
  return items;
}

Report compute(const Request& request, const Devices& devices, const Job& job, Profile& profile) {
  const Stopwatch watch;
  const bool decomposing = !isProduct(request);
  if (request.output && request.command == "tucker") {
    checkTuckerOutput(*request.output);
  } else if (request.output) {
    checkOutput(*request.output, decomposing);
  }
  Report report;
  const std::vector<Item> items = loadOperands(request, job, report);
  const std::vector<Operand> operands(items.begin(), items.end());
  const double readSeconds = watch.seconds();

  const ProductKind kind = request.command == "sddmm" ? ProductKind::Sddmm : ProductKind::Multiply;
  Item result = decomposing ? decompose(request, items[0], devices, job)
                            : runProduct(kind, operands, request.arguments, devices, job);
  report.describe(result);
  if (request.output && namesProject(*request.output)) devices.addCeilings(result.profile.value());
  profile = result.profile.value();
  try {
    // A stop ends the fitting. The model that it kept is still to be written.
    const Job writing{.onProgress = job.onProgress, .trace = job.trace};
    if (request.output) {
      report.warn(decomposing ? exportItem(result, *request.output, items.data(), writing)
                              : exportProduct(result, *request.output, items, job));
    }
  } catch (const Error&) {
    report.print(request.json);
    throw;
  }
  reportTimes(report, result, readSeconds, watch.seconds());
  if (!request.compare) return report;
  // The result stands, whatever becomes of the comparison.
  try {
    job.throwIfStopped();
    reportComparison(report,
                     compareRuns(result.recipe, operands, devices, {job.stop, job.onProgress}));
  } catch (const Stopped&) {
    report.warnings.emplace_back("The comparison was stopped.");
  } catch (const Error& error) {
    report.warnings.push_back(formatted("The comparison could not run. {}", error.what()));
  }
  return report;
}

}  // namespace fibra::cli
