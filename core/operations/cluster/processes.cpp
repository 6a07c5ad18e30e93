#include "fibra/operations/cluster/processes.hpp"

#include <cstdlib>
#include <random>

#include "fibra/base/child_process.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/io/hdf5/file.hpp"
#include "fibra/operations/cluster/job_folder.hpp"
#include "fibra/operations/cluster/mpirun.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/project/project_file.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

/// A folder that goes with the object. If this program is killed, another one removes it.
class JobFolder {
 public:
  JobFolder(const fs::path& parent, const std::string& program) {
    std::random_device random;
    path_ = fs::absolute(parent) / formatted("fibra-job-{:08x}{:08x}", random(), random());
    try {
      sweeper_.emplace(std::vector<std::string>{program, kClearJob, path_.string()});
    } catch (const std::system_error& error) {
      throw Error(formatted("{} cannot be started: {}.", program, error.code().message()));
    }
    std::error_code failure;
    if (fs::create_directory(path_, failure)) fs::permissions(path_, fs::perms::owner_all, failure);
    if (!failure) return;
    throw Error(formatted(
        "The job's folder cannot be made in {}: {}. Set FIBRA_SHARED_FOLDER to another place.",
        parent.string(), failure.message()));
  }
  ~JobFolder() { removeJobFolder(path_); }
  JobFolder(const JobFolder&) = delete;
  JobFolder& operator=(const JobFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  std::optional<ChildProcess> sweeper_;
};

/// The place of the job's folder, which every process must see.
fs::path sharedFolder(const Launch& launch, const std::optional<fs::path>& remoteHosts) {
  if (const char* chosen = std::getenv("FIBRA_SHARED_FOLDER")) return chosen;
  if (remoteHosts) return fs::absolute(*remoteHosts).parent_path();
  return launch.otherHosts ? fs::current_path() : fs::temp_directory_path();
}

/// The host file, if it names another computer.
std::optional<fs::path> remoteHostsOf(const Arguments& arguments) {
  const auto hostFile = argument<std::string>(arguments, "hostfile");
  return hostFile && namesOtherHosts(*hostFile) ? std::optional<fs::path>(*hostFile) : std::nullopt;
}

/// The processes' clock ended just now.
void replay(const Item& result, Trace& trace) {
  const TimelinePtr timeline = result.timeline();
  const double shift = std::max(trace.now() - result.record.profile.value().seconds, 0.0);
  for (const Lane& lane : timeline->lanes) {
    for (const Span& span : lane.spans) {
      trace.add({timeline->names[span.name], span.kind, lane.name, shift + span.start, span.seconds,
                 span.bytes, span.flops});
    }
  }
}

}  // namespace

Placement placeOnProcesses(const Arguments& arguments, const Devices& devices,
                           std::uint64_t bytes) {
  const int processes = processesOf(arguments);
  gridRowsOf(arguments);
  if (std::error_code unreachable; !fs::is_regular_file(devices.mpiProgram(), unreachable)) {
    throw Error(formatted(
        "Several processes need the program {}, which is missing. It is built with Fibra wherever "
        "MPI is found.",
        devices.mpiProgram().empty() ? "fibra-mpi" : devices.mpiProgram()));
  }
  const std::optional<fs::path> hosts = remoteHostsOf(arguments);
  return {devices.cpu(),
          formatted("{} on {}", formatCount(processes, "process", "processes"),
                    hosts ? "the computers of " + hosts->filename().string() : "this computer"),
          {hosts ? bytes / processes : bytes, availableMemory(), false, "in shares"},
          {}};
}

Item runOnProcesses(const Call& call, std::span<const Operand> operands, CpPtr start,
                    const Context& context, const Job& job) {
  const Launch& launch = context.launch;
  const Devices& devices = context.devices;
  Arguments arguments = call.arguments;
  const std::optional<fs::path> hosts = remoteHostsOf(arguments);
  if (!hosts && !launch.run) arguments.try_emplace("threads", std::int64_t{availableThreads()});
  const JobFolder folder(sharedFolder(launch, hosts), devices.mpiProgram());
  job.report({.activity = "Writing the job"});
  try {
    const TraceScope scope(job.trace, {.name = "Write job", .kind = EventKind::Copy});
    writeJob(folder.path(),
             {call.operation->key, arguments, {}, std::move(start), launch.keepsResult}, operands,
             job);
  } catch (const std::runtime_error& error) {
    throw Error(formatted("The operands cannot be written to {}: {}", folder.path().string(),
                          error.what()));
  }

  job.throwIfStopped();
  job.report({.activity = "Starting the processes"});
  if (launch.run) {
    launch.run(folder.path(), job);
  } else {
    runUnderMpirun(devices.mpiProgram(), folder.path(), arguments, job, context.onIteration);
  }
  // The file stays open, and so readable, when the folder goes.
  Item result = openProject(resultFile(folder.path())).project.items().at(0);
  result.id = kNoItem;
  if (job.trace != nullptr) replay(result, *job.trace);
  return result;
}

}  // namespace fibra
