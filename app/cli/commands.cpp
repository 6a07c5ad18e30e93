#include "fibra/cli/commands.hpp"

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/cli/inputs.hpp"
#include "fibra/cli/outputs.hpp"
#include "fibra/cli/printing.hpp"
#include "fibra/cli/terminal.hpp"
#include "fibra/io/text/profile_files.hpp"
#include "fibra/io/write.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/products/comparison.hpp"
#include "fibra/table/output/table_writer.hpp"

namespace fibra::cli {
namespace {

/// Lets CUDA start while the files are read.
void beforeReading(const Request& request, const Devices& devices) {
  const Call& call = request.call;
  if (processesOf(call.arguments) > 0) return;
  if (argument<std::string>(call.arguments, "device") == "gpu") devices.openGpuMeanwhile(false);
  std::error_code unknown;
  const std::uint64_t bytes =
      request.inputs.empty() ? 0 : std::filesystem::file_size(request.inputs[0].text, unknown);
  if (call.operation->beforeReading)
    call.operation->beforeReading(call, unknown ? 0 : bytes, devices);
}

void write(const Request& request, const Call& call, Outcome& outcome, const Job& job) {
  const Operation& operation = *call.operation;
  const std::string& path = request.output.value();
  if (!outcome.tree.empty())
    return outcome.report.warn(exportTree(outcome.tree, *call.project, path, job));
  if (const auto& table = outcome.table; table && (outcome.items.empty() || !namesProject(path)))
    return writeTable(request.top ? inReadingOrder(*table, *request.top, job) : *table, path, job);
  if (outcome.amended)
    return outcome.report.warn(exportAmended(*outcome.amended, call.project.get(), path, job));
  const Item& result = outcome.items.back();
  const ResultWriter writer = [&](const std::filesystem::path& file) {
    if (operation.write) return operation.write(result, file, job);
    return exportItem(result, file, outcome.origins, job,
                      std::span(outcome.items).first(outcome.items.size() - 1));
  };
  outcome.report.warn(operation.made.empty() ? writer(path) : writeOrRescue(path, writer));
  for (std::size_t k = 0; const auto& [model, data] : outcome.companions) {
    const std::filesystem::path file =
        namesProject(path) ? std::filesystem::path(path) : besideOutput(path, ++k);
    outcome.report.warn(exportItem(model, file, {data}, job));
    if (k > 0) FactWriter{outcome.report}.row("Model of " + data.name, file.string());
  }
}

void reportSeconds(Outcome& outcome, double loading, double total) {
  if (!outcome.seconds) return;
  const auto [read, prepare, compute] = *outcome.seconds;
  FactWriter{outcome.report}.fact(
      "seconds",
      {{"read", loading + read}, {"prepare", prepare}, {"compute", compute}, {"total", total}},
      "Time",
      formatted("{} reading, {} in all", formatDuration(loading + read), formatDuration(total)));
}

/// The result stands, whatever becomes of the comparison.
void compare(const Call& call, const Devices& devices, const Job& job, Report& report) try {
  job.throwIfStopped();
  const FactWriter out{report};
  Json comparison;
  for (const BenchedRun& run : compareRuns(call, devices, {}, {job.stop, job.onProgress})) {
    Json entry{{"device", run.onGpu ? "gpu" : "cpu"},
               {"precision", run.singlePrecision ? "f32" : "f64"},
               {"variant", run.variant}};
    if (run.problem.empty()) {
      entry.update({{"prepare", run.prepareSeconds},
                    {"compute", run.seconds},
                    {"difference", run.difference},
                    {"agrees", run.agrees}});
      out.row(run.title(), formatted("{} computing; {} ({:.1e})", formatDuration(run.seconds),
                                     run.agrees ? "agrees" : "DIFFERS", run.difference));
      if (!run.agrees) report.warnings.push_back(run.title() + " gives another result.");
    } else {
      entry["problem"] = run.problem;
      out.row(run.title(), "not run: " + run.problem);
    }
    comparison.push_back(entry);
  }
  out.keys({{"comparison", comparison}});
} catch (const Stopped&) {
  report.warnings.emplace_back("The comparison was stopped.");
} catch (const Error& error) {
  report.warnings.push_back(formatted("The comparison could not run. {}", error.what()));
}

/// Reads, runs, writes and prints. Returns the result's profile, if it has one of this run.
Profile perform(const Request& request, const Context& context, Terminal& terminal) {
  const Stopwatch watch;
  const Job& job = context.job;
  checkOutputs(request, request.call);
  beforeReading(request, context.devices);
  Report report;
  const Call call = resolve(loadInputs(request, job, report), job);
  checkOutputs(request, call);
  const double loading = watch.seconds();

  Outcome outcome = run(call, context);
  if (request.name && !outcome.items.empty()) outcome.items.back().name = *request.name;
  report.append(outcome.report);
  outcome.report = std::move(report);
  const bool profiled = !outcome.items.empty() && !call.operation->made.empty();
  std::optional<Profile> none;
  std::optional<Profile>& profile = profiled ? outcome.items.back().record.profile : none;
  if (profile && !profile->device.empty() && request.output && namesProject(*request.output))
    context.devices.addCeilings(*profile);
  // A stop ends a fit. The model that it kept is still to be written.
  const Job writing = call.operation->model != nullptr
                          ? Job{.onProgress = job.onProgress, .trace = job.trace}
                          : job;
  try {
    if (request.output) write(request, call, outcome, writing);
  } catch (const Error&) {
    terminal.clearLine();
    if (profiled) print(request, outcome, writing);
    throw;
  }
  reportSeconds(outcome, loading, watch.seconds());
  if (request.compare) compare(call, context.devices, job, outcome.report);
  terminal.clearLine();
  print(request, outcome, writing);
  if (!outcome.shortfall.empty()) throw Error(outcome.shortfall);
  if (!outcome.refusal.empty()) throw DoesNotFit(outcome.refusal);
  return profile.value_or(Profile());
}

}  // namespace

void runCommand(const Request& request, const Devices& devices, Launch launch) {
  withThreads(threadsOf(request.call.arguments), [&] {
    Terminal terminal;
    Job job = terminal.job(nullptr);
    std::optional<Profiler> profiler;
    if (request.traceFile || request.profileFile) job = profiler.emplace(job).job();
    launch.keepsResult = request.output.has_value();
    Profile profile =
        perform(request, {.devices = devices, .job = job, .launch = launch}, terminal);
    if (request.traceFile) writeTextFile(*request.traceFile, chromeTrace(job.trace->timeline()));
    if (!request.profileFile) return;
    profile.kernels = job.trace->totals();
    devices.addCeilings(profile);
    writeTextFile(*request.profileFile, profileCsv(profile));
  });
}

}  // namespace fibra::cli
