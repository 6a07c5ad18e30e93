#include "fibra/cli/commands.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/profiler.hpp"
#include "fibra/base/system.hpp"
#include "fibra/cli/computing.hpp"
#include "fibra/cli/evaluating.hpp"
#include "fibra/cli/importing.hpp"
#include "fibra/cli/model_queries.hpp"
#include "fibra/cli/outputs.hpp"
#include "fibra/cli/terminal.hpp"
#include "fibra/io/text/profile_files.hpp"
#include "fibra/io/write.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/devices/system_report.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/fit/fitting.hpp"
#include "fibra/project/profile_json.hpp"
#include "fibra/project/project_file.hpp"

namespace fibra::cli {
namespace {

/// `convert` is `info` with an output.
Report describeInput(const Request& request, const Job& job) {
  const Stopwatch watch;
  // The reading flags are then the data's.
  const std::optional data =
      request.data ? std::optional(loadWhole(*request.data, request.readArguments, job))
                   : std::nullopt;
  Item item = data ? besideData(loadInput(request.input, Wanted::Model, {}, job), *data, job)
                   : loadWhole(request.input, request.readArguments, job);
  item = withAbsentAsAsked(item, request.arguments, job);
  const double readSeconds = watch.seconds();
  Report report;
  if (data) report.warn(data->warnings);
  report.describe(item);
  if (request.json && item.isCpModel()) {
    const ModelTotals totals = totalsOf(*item.model());
    report.json.update({{"entries", totals.numbers}, {"sum", totals.sum}, {"norm", totals.norm}});
  }
  if (request.output) report.warn(exportItem(item, *request.output, data ? &*data : nullptr, job));
  report.json["seconds"] = {
      {"read", readSeconds}, {"prepare", 0.0}, {"compute", 0.0}, {"total", watch.seconds()}};
  return report;
}

Report examineDevices(const Devices& devices) {
  devices.distrustRecords();
  const GpuStatus gpu = devices.gpu();
  const std::optional<Card> card = devices.card();
  const std::string cpu = devices.cpu()->description();
  const std::uint64_t memory = availableMemory();
  Report report;
  report.json = {{"version", version()},
                 {"project_format", kProjectFormatVersion},
                 {"device", gpu.backend ? "gpu" : "cpu"},
                 {"cpu", cpu},
                 {"threads", availableThreads()},
                 {"free_memory", memory},
                 {"gpu", gpu.backend ? Json(gpu.backend->description()) : Json()},
                 {"gpu_problem", gpu.backend ? Json() : Json(gpu.problem)},
                 {"gpu_ceilings", card ? Json(ceilingsJson(card->ceilings)) : Json()}};
  report.rows = versionRows();
  std::ranges::copy(deviceRows(devices), std::back_inserter(report.rows));
  if (card) {
    const Ceilings& most = card->ceilings;
    report.rows.emplace_back(
        "GPU speed",
        formatted(
            "{:.3g} GB/s of memory, {:.3g} GB/s of link, {:.3g} TFLOP/s in FP64, {:.3g} in FP32",
            most.bytesPerSecond / 1e9, most.linkBytesPerSecond / 1e9, most.doubleFlops / 1e12,
            most.singleFlops / 1e12));
  }
  report.rows.emplace_back("Computing on",
                           gpu.backend ? "the GPU, or the CPU where that is quicker" : "the CPU");
  if (gpu.failedSelfTest) report.warnings.push_back(gpu.problem + ".");
  return report;
}

/// So that CUDA starts while the files are read.
void anticipateGpu(const Request& request, const Devices& devices) {
  const std::string device = argument<std::string>(request.arguments, "device").value_or("auto");
  if (processesOf(request.arguments) > 0) return;
  if (device == "gpu") return devices.openGpuMeanwhile(false);
  const bool fits =
      request.command == "cp" || request.command == "sweep" || request.command == "tucker";
  std::error_code unknown;
  const std::uint64_t bytes = std::filesystem::file_size(request.input, unknown);
  if (device == "auto" && fits && !unknown)
    anticipateFit(request.command, request.arguments, bytes, devices);
}

}  // namespace

void runCommand(const Request& request, const Devices& devices, const Launch& launch) {
  std::optional<Profiler> profiler;
  Profile profile;
  Report report;
  withThreads(threadsOf(request.arguments), [&] {
    Terminal terminal;
    checkOutputs(request);
    anticipateGpu(request, devices);
    Job job = terminal.job(nullptr);
    if (request.traceFile || request.profileFile) job = profiler.emplace(job).job();
    if (request.command == "doctor") {
      report = examineDevices(devices);
    } else if (request.command == "info" || request.command == "convert") {
      report = describeInput(request, job);
    } else if (request.command == "import") {
      report = importTables(request, job);
    } else if (request.command == "prepare") {
      report = prepareData(request, job);
    } else if (request.command == "predict") {
      report = predictCells(request, job);
    } else if (request.command == "match") {
      report = matchComponents(request, job);
    } else if (request.command == "eval") {
      report = evaluateExpression(request, devices, job, profile);
    } else {
      report = compute(request, devices, job, profile, launch);
    }
    if (!request.profileFile) return;
    profile.kernels = job.trace->totals();
    devices.addCeilings(profile);
  });
  report.print(request.json);
  if (request.traceFile)
    writeTextFile(*request.traceFile, chromeTrace(profiler.value().job().trace->timeline()));
  if (request.profileFile) writeTextFile(*request.profileFile, profileCsv(profile));
}

}  // namespace fibra::cli
