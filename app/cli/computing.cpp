#include "fibra/cli/computing.hpp"

#include <algorithm>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/cli/outputs.hpp"
#include "fibra/decompose/empty_slices.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/operations/products/compare_operation.hpp"

namespace fibra::cli {
namespace {

bool isProduct(const Request& request) { return !request.operands.empty(); }

Item decompose(const Request& request, const Item& data, const Devices& devices, const Job& job,
               const Launch& launch) {
  if (request.command == "cp") return runCpBy(launch, data, request.arguments, devices, job);
  return (request.command == "sweep" ? runSweep : runTucker)(data, request.arguments, devices, job,
                                                             {});
}

/// A product takes NaN and infinities as values, but for a NaN that marks an unknown cell.
Item loadOperand(const Request& request, const std::string& input, const Job& job) {
  Arguments keeping = request.readArguments;
  const bool added = isProduct(request) && keeping.try_emplace("non-finite", "keep").second;
  Item item = loadInput(input, Wanted::Data, keeping, job);
  if (!added || item.dataFacts() == nullptr || item.dataFacts()->statistics.nonFinite == 0)
    return item;
  failureOf([&] { item = loadInput(input, Wanted::Data, request.readArguments, job); });
  return item;
}

/// Leaves the empty slices out of the data, where a model with a row for each would be vast.
Item decomposeOccupied(const Request& request, Item& data, const Devices& devices, const Job& job,
                       const Launch& launch) {
  try {
    return decompose(request, data, devices, job, launch);
  } catch (const MostlyEmpty&) {
    data = runPreparation("drop-empty", data, {}, job);
  }
  Item model = decompose(request, data, devices, job, launch);
  model.warnings.emplace_back(
      "Nearly all slices are empty, and the model has rows only for the others. Their former "
      "numbers are their labels.");
  return model;
}

/// For several processes, who read a project's item and make a random operand themselves.
std::vector<Operand> nameOperands(const Request& request, const Job& job, Report& report) {
  std::vector<Operand> operands;
  for (const std::string& input : request.inputs()) {
    std::error_code unreachable;
    const bool mayBeRandom = !operands.empty() && !std::filesystem::exists(input, unreachable);
    if (const auto random = mayBeRandom ? parseRandomOperand(input) : std::nullopt) {
      operands.emplace_back(*random);
    } else if (!operands.empty() && input == request.inputs()[0]) {
      operands.push_back(operands[0]);
    } else {
      const Item item = loadOperand(request, input, job);
      report.warn(item.warnings);
      operands.emplace_back(item);
    }
  }
  return operands;
}

std::pair<double, double> prepareAndComputeSeconds(const Item& result) {
  if (result.product) return {result.product->prepareSeconds, result.product->computeSeconds};
  const FitRun& run = result.modelFacts()->run.value();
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
  if (item.dataFacts() != nullptr) item.loadTensor(job);
  return item;
}

std::vector<Item> loadOperands(const Request& request, const Job& job, Report& report) {
  const std::vector<std::string> inputs = request.inputs();
  std::vector<Item> items;
  for (const std::string& input : inputs) {
    const std::size_t first = std::ranges::find(inputs, input) - inputs.begin();
    if (first < items.size()) {
      items.push_back(items[first]);
    } else {
      const Item& item = items.emplace_back(loadOperand(request, input, job));
      if (item.dataFacts() != nullptr) item.loadTensor(job);
      report.warn(item.warnings);
    }
  }
  return items;
}

Report compute(const Request& request, const Devices& devices, const Job& job, Profile& profile,
               Launch launch) {
  const Stopwatch watch;
  const bool decomposing = !isProduct(request);
  if (request.output && request.command == "tucker") {
    checkTuckerOutput(*request.output);
  } else if (request.output) {
    checkOutput(*request.output, decomposing);
  }
  Report report;
  std::vector<Operand> operands;
  if (processesOf(request.arguments) > 0) {
    operands = nameOperands(request, job, report);
  } else {
    for (Item& item : loadOperands(request, job, report)) operands.emplace_back(std::move(item));
  }
  launch.keepsResult = request.output.has_value();
  const double readSeconds = watch.seconds();

  const ProductKind kind = productKindOf(request.command);
  Item result = decomposing
                    ? decomposeOccupied(request, std::get<Item>(operands[0]), devices, job, launch)
                    : runProductBy(launch, kind, operands, request.arguments, devices, job);
  report.describe(result);
  if (request.output && namesProject(*request.output)) devices.addCeilings(result.profile.value());
  profile = result.profile.value();
  try {
    // A stop ends the fitting. The model that it kept is still to be written.
    const Job writing{.onProgress = job.onProgress, .trace = job.trace};
    const auto write = [&](const std::filesystem::path& path) {
      std::vector<Item> items;
      for (const Operand& operand : operands) {
        if (decomposing || namesProject(path)) items.push_back(itemOf(operand));
      }
      return decomposing ? exportItem(result, path, items.data(), writing)
                         : exportProduct(result, path, items, job);
    };
    if (request.output) report.warn(writeOrRescue(*request.output, write));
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
