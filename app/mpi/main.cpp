#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iostream>
#include <thread>

#include "fibra/base/formatted.hpp"
#include "fibra/cli/program.hpp"
#include "fibra/devices/program_devices.hpp"
#include "fibra/mpi/local_gpu.hpp"
#include "fibra/mpi/local_run.hpp"
#include "fibra/mpi/worker.hpp"
#include "fibra/operations/cluster/job_folder.hpp"

namespace fibra::mpi {
namespace {

using distributed::Session;
using distributed::Team;

void say(std::string_view kind, std::string text, std::ostream& to = std::cout) {
  std::ranges::replace(text, '\n', ' ');
  to << formatted("{}{}\n", kind, text) << std::flush;
}

/// Whether some input came, before its end.
bool awaitInput() {
  char byte = 0;
  return read(STDIN_FILENO, &byte, 1) > 0;
}

/// A process that fails must end them all. It tells the program whose job lies in `parentFolder`,
/// and without one a person.
void runOrAbort(const std::string& parentFolder, const std::function<void()>& work) {
  const auto tell = [&](std::string_view kind, const std::string& text) {
    if (parentFolder.empty()) return say("Error: ", text, std::cerr);
    say(kind, text);  // The folder's disk may be what is full.
    std::ofstream file(failureFile(parentFolder), std::ios::app);
    say(kind, text, file);
  };
  try {
    return work();
  } catch (const DoesNotFit& error) {
    tell(kNoRoomLine, error.what());
  } catch (const std::bad_alloc&) {
    tell(kNoRoomLine, "A process has not enough memory.");
  } catch (const std::exception& error) {
    tell(kErrorLine, error.what());
  }
  Session::abort();
}

/// For the program that started mpirun. Any input from it is a stop, and the end of the input means
/// that it has gone.
void workForParent(const Team& team, const std::string& folder) {
  if (!team.isRoot()) return runJob(team, folder, *programDevices(), {});
  std::stop_source stop;
  std::thread([stop]() mutable {
    while (awaitInput()) stop.request_stop();
    std::_Exit(EXIT_FAILURE);
  }).detach();

  std::optional<Stopwatch> sinceSaid;
  const auto onProgress = [&](const Progress& progress) {
    if (sinceSaid && sinceSaid->seconds() < 0.05 && progress.fraction > 0) return;
    sinceSaid.emplace();
    say(kProgressLine, formatted("{} {} {}", progress.fraction.value_or(-1),
                                 progress.secondsLeft.value_or(-1), progress.activity));
  };
  const auto onIteration = [](const LiveCurves& curves) {
    say(kFitLine, formatted("{} {}", curves.start, curves.fits.back()));
  };
  runJob(team, folder, *programDevices(), {stop.get_token(), onProgress}, onIteration);
}

/// The first process is the command line, and hands the others its job's folder, or else none.
int workForUser(const Team& team, int argc, char** argv) {
  const auto share = [&](std::string folder, const Job& job) {
    team.restUntilAllCame();
    team.broadcast(folder);
    if (!folder.empty()) runOrAbort({}, [&] { runJob(team, folder, *programDevices(), job); });
  };
  bool shared = !team.isRoot();
  if (shared) {
    // A batch system signals every process. The first ends the fit, and keeps its model.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
    share({}, {});
    return EXIT_SUCCESS;
  }
  Launch launch{[&](const std::filesystem::path& folder, const Job& job) {
                  shared = true;
                  share(folder.string(), {job.stop, job.onProgress});
                },
                team.sizeOnHost() < team.size()};
  const int status = cli::runProgram(argc, argv, [&](cli::Request& request) {
    if (!request.call.operation->has("processes"))
      throw UsageError("fibra-mpi runs multiply and cp. Use fibra-cli for the other commands.");
    const auto size = static_cast<std::int64_t>(team.size());
    if (request.call.arguments.try_emplace("processes", size).first->second != Value(size) ||
        request.call.arguments.contains("hostfile")) {
      throw UsageError("Give mpirun or srun the processes and the hosts, and not fibra-mpi.");
    }
    return launch;
  });
  if (!shared) share({}, {});
  return status;
}

/// Whether srun has started several tasks that MPI cannot join, of which each would do the whole
/// job.
bool isUnjoinedTask() {
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
#ifndef OPEN_MPI
  if (std::getenv("PMI_RANK") != nullptr) return false;
#endif
  return tasks != nullptr && std::string_view(tasks) != "1" && std::getenv("PMIX_RANK") == nullptr;
}

int run(int argc, char** argv) {
  if (const std::string_view way = argc > 2 ? argv[1] : "";
      way == kRunIsolated || way == kRunExposed) {
    execLocally(argv + 2, way == kRunIsolated);
    return EXIT_FAILURE;
  }
  const std::string command = argc == 3 ? argv[1] : "";
  if (command == kClearJob) {
    while (awaitInput()) {
    }
    removeJobFolder(argv[2]);
    return EXIT_SUCCESS;
  }
  // These need no MPI, which is slow to start.
  const auto isQuestion = [](std::string_view word) {
    return word == "--help" || word == "-h" || word == "--version";
  };
  if (argc == 1 || (argc <= 3 && isQuestion(argv[argc - 1]))) return cli::runProgram(argc, argv);
  if (isUnjoinedTask()) {
    std::cerr
        << "Error: srun has started the tasks without PMIx, so each would run the whole job by "
           "itself. Use srun --mpi=pmix, or mpirun.\n";
    return EXIT_FAILURE;
  }
  takeGpuOfLocalRank();
  const Session session;
  const Team team;
  if (command != kRunJob) return workForUser(team, argc, argv);
  runOrAbort(argv[2], [&] { workForParent(team, argv[2]); });
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace fibra::mpi

int main(int argc, char** argv) { return fibra::mpi::run(argc, argv); }
