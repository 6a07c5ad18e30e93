#include "fibra/mpi/worker.hpp"

#include <algorithm>
#include <thread>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/distributed/cp.hpp"
#include "fibra/distributed/product.hpp"
#include "fibra/mpi/job_files.hpp"
#include "fibra/mpi/local_gpu.hpp"
#include "fibra/multiply/outline.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/fit/fitting.hpp"

namespace fibra::mpi {
namespace {

using distributed::Team;

/// "4 processes, each with CPU, 2 threads, AVX2"
std::string deviceOf(const ClusterRun& run) {
  const std::string& first = run.processes.front().device;
  const bool alike =
      std::ranges::count(run.processes, first, &ProcessRun::device) == std::ssize(run.processes);
  if (run.processes.size() == 1) return "1 process with " + first;
  return formatted("{} processes, {} with {}", formatCount(run.processes.size()),
                   alike ? "each" : "the first", first);
}

distributed::ProductOptions productOptionsOf(const Arguments& arguments) {
  distributed::ProductOptions options{
      .schedule =
          distributed::parseSchedule(argument<std::string>(arguments, "schedule").value_or("auto")),
      .wholeTiles = argument<std::string>(arguments, "fetch") == "tiles",
      .setup = {precisionOf(arguments), argument<std::int64_t>(arguments, "memory-limit")}};
  if (const int rows = gridRowsOf(arguments)) options.gridRows = rows;
  return options;
}

CpOptions cpOptionsOf(const ClusterJob& description) {
  CpOptions options;
  setFitOptions(options, description.arguments);
  options.rank = argument<std::int64_t>(description.arguments, "rank").value();
  options.initial = description.start;
  return options;
}

/// Of one process, from the sizes alone, as if the entries were spread evenly.
Work shareOfWork(const ClusterJob& description, std::size_t processes) {
  const JobOperand& a = description.operands.at(0);
  if (description.operation == "cp") {
    const CpOptions options = cpOptionsOf(description);
    return cpWork(a.shape, a.entries / processes, options, options.rank);
  }
  const JobOperand& b = description.operands.at(1);
  const Arguments& arguments = description.arguments;
  ProductSizes sizes = outlineMultiply({a.shape, a.entries}, {b.shape, b.entries},
                                       {argument<bool>(arguments, "transpose-a").value(),
                                        argument<bool>(arguments, "transpose-b").value()})
                           .sizes;
  sizes.rows /= processes;
  sizes.leftEntries /= processes;
  const double terms = static_cast<double>(sizes.leftEntries) *
                       static_cast<double>(sizes.rightEntries) /
                       std::max(1.0, static_cast<double>(sizes.inner));
  return productWork(sizes, SpgemmCounts::ofTerms(terms, sizes), precisionOf(arguments));
}

class Worker {
 public:
  Worker(const Team& team, const std::filesystem::path& folder, const ClusterJob& description,
         const Placement& placement, const Job& job)
      : team_(team), description_(description), placement_(placement), job_(job) {
    if (team.isRoot()) file_.emplace(folder);
  }

  void multiply() {
    const Arguments& arguments = description_.arguments;
    const auto factor = [&](std::size_t n, const char* flag) {
      const JobOperand& operand = description_.operands.at(n);
      return distributed::Factor{
          sourceOf(operand), argument<bool>(arguments, flag).value() && operand.shape.size() == 2};
    };
    const distributed::Factor a = factor(0, "transpose-a");
    const distributed::Factor b = factor(1, "transpose-b");
    Modes modes;
    distributed::Sink sink;
    if (file_) {
      modes.push_back(modesOf(description_.operands[0])[a.transposed ? 1 : 0]);
      if (b.source.shape.size() == 2)
        modes.push_back(modesOf(description_.operands[1])[b.transposed ? 0 : 1]);
      sink = file_->sinkFor(modes, b.source.dense(), description_.keepsResult);
    }
    const distributed::ProductRecord done = distributed::multiply(
        team_, *placement_.backend, a, b, productOptionsOf(arguments), sink, job_);
    if (!file_) return;

    const ClusterRun& run = done.record.run;
    Item item;
    item.shape = shapeOf(modes);
    item.facts = DataFacts{file_->statistics(), {.format = "product"}};
    item.record.product = {
        std::string(nameOf(b.source.dense() ? Kernel::Spmm : Kernel::Spgemm)),
        placement_.backend->kind() == DeviceKind::Gpu,
        deviceOf(run),
        formatted("{} on a grid of {} × {}", run.schedule, run.gridRows, run.gridColumns),
        done.streamed,
        done.record.prepareSeconds,
        done.record.computeSeconds};
    item.warnings = placement_.warnings;
    file_->finish(std::move(item), done.record, placement_.reason);
  }

  void fit(const FitObserver& onIteration) {
    const JobOperand& data = description_.operands.at(0);
    CpOptions options = cpOptionsOf(description_);
    options.onIteration = onIteration;
    auto [record, result] = distributed::fitCp(team_, *placement_.backend, sourceOf(data),
                                               file_ ? modesOf(data) : Modes(), options, job_);
    if (!file_) return;

    result.run.device = deviceOf(record.run);
    Item item = makeModelItem("", std::make_shared<const CpModel>(std::move(result.model)),
                              std::move(result.run));
    item.warnings = placement_.warnings;
    item.warnings.insert(item.warnings.end(), result.warnings.begin(), result.warnings.end());
    file_->finish(std::move(item), record, placement_.reason);
  }

 private:
  const Team& team_;
  const ClusterJob& description_;
  const Placement& placement_;
  const Job& job_;
  std::optional<ResultFile> file_;  ///< The first process's.
};

/// Free memory is only a reading, so processes that share a GPU would each plan on all of it.
void shareGpuMemory(const Team& team, const Backend& backend, Arguments& arguments) {
  team.barrier();  // Each has its context, and none has allocated.
  if (backend.kind() == DeviceKind::Gpu && processesPerGpu() > 1) {
    const std::uint64_t free = backend.planCp({1, 1}, 1, {}).availableBytes;
    arguments.try_emplace("memory-limit", static_cast<std::int64_t>(free / processesPerGpu()));
  }
  team.barrier();
}

}  // namespace

void runJob(const Team& team, const std::filesystem::path& folder, const Devices& devices,
            const Job& job, const FitObserver& onIteration) {
  ClusterJob description = readJob(folder, team.isRoot());
  // The processes of a host share its threads.
  const int given = threadsOf(description.arguments);
  const std::size_t threads = given > 0 ? given : std::thread::hardware_concurrency();
  withThreads(static_cast<int>(std::max<std::size_t>(threads / team.sizeOnHost(), 1)), [&] {
    const Placement placement = place(
        description.arguments, devices, [](const Backend&) { return MemoryPlan(); },
        [&] { return shareOfWork(description, team.size()); });
    shareGpuMemory(team, *placement.backend, description.arguments);
    Worker worker(team, folder, description, placement, job);
    description.operation == "cp" ? worker.fit(onIteration) : worker.multiply();
  });
}

}  // namespace fibra::mpi
