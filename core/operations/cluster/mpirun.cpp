#include "fibra/operations/cluster/mpirun.hpp"

#include <charconv>
#include <cstdlib>
#include <sstream>

#include "fibra/base/child_process.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/text_input.hpp"
#include "fibra/io/write.hpp"
#include "fibra/operations/cluster/job_folder.hpp"
#include "fibra/operations/cluster/parameters.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostQuoted = 700;
constexpr std::uintmax_t kLeastSharedMemory = 1 << 30;

/// The one that a package has beside `program`, or else the one that it was built with.
std::string mpirunFor(const fs::path& program) {
  if (const char* chosen = std::getenv("FIBRA_MPIRUN")) return chosen;
  for (const fs::path& path :
       {program.parent_path() / "fibra-mpirun", fs::path(FIBRA_BUILT_MPIRUN)}) {
    if (std::error_code unreachable; fs::exists(path, unreachable)) return path.string();
  }
  return "mpirun";
}

/// What the user has set stands.
std::vector<std::string> settingsFor(bool otherHosts, const fs::path& folder) {
  std::vector<std::string> settings{"HOME=/", "OMPI_ALLOW_RUN_AS_ROOT=1",
                                    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"};
  if (otherHosts) {
    // Nobody could answer a prompt for a password.
    settings.emplace_back("PRTE_MCA_plm_ssh_args=-o BatchMode=yes -o ConnectTimeout=5");
  } else {
    settings.insert(settings.end(), {"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,sm", "OMPI_MCA_osc=sm",
                                     "OMPI_MCA_coll=^ucc", "OMPI_MCA_mpi_yield_when_idle=1"});
    // A container often has 64 MiB there, which is too little for the windows.
    if (std::error_code absent; fs::space("/dev/shm", absent).capacity < kLeastSharedMemory)
      settings.push_back("OMPI_MCA_osc_sm_backing_directory=" + folder.parent_path().string());
  }
  return settings;
}

/// Without the byte-order mark and line ends of other systems, which mpirun would take for names.
std::string plainTextOf(const fs::path& file) {
  io::TextInput input(file);
  std::string text;
  while (const std::optional<io::Line> line = input.nextLine()) text += line->text + '\n';
  return text;
}

/// Takes a number and the space after it off the front.
double takeNumber(std::string_view& text) {
  double number = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  return number;
}

/// Turns the processes' output into progress, or into the reason of a failure.
class Listener {
 public:
  Listener(const Job& job, const FitObserver& onIteration) : job_(job), onIteration_(onIteration) {}

  void hear(const std::string& output) {
    unfinished_ += output;
    for (std::size_t end = 0; (end = unfinished_.find('\n')) != std::string::npos;) {
      takeLine(std::string_view(unfinished_).substr(0, end));
      unfinished_.erase(0, end + 1);
    }
  }

  bool hasModel() const { return !fits_.empty(); }

  /// mpirun knows the user's host file only by its `copy`.
  [[noreturn]] void fail(const std::string& copy, const std::string& hostFile) {
    hear("\n");
    if (const std::size_t at = other_.find(copy); at != std::string::npos)
      other_.replace(at, copy.size(), hostFile);
    if (noRoom_) throw DoesNotFit(error_);
    if (!error_.empty()) throw Error(error_);
    throw Error(formatted(
        "{} {}",
        started_ ? "A process died, so the job was ended." : "The processes could not be started.",
        other_.empty() ? "mpirun gave no reason." : "mpirun says:" + other_));
  }

 private:
  void takeLine(std::string_view line) {
    const auto is = [&](std::string_view kind) {
      const bool starts = line.starts_with(kind);
      if (starts) line.remove_prefix(kind.size());
      return starts;
    };
    const auto known = [](double number) {
      return number >= 0 ? std::optional(number) : std::nullopt;
    };
    if (is(kProgressLine)) {
      started_ = true;
      const double fraction = takeNumber(line);
      const double seconds = takeNumber(line);
      job_.report({std::string(line), known(fraction), known(seconds)});
    } else if (is(kFitLine)) {
      const auto start = static_cast<std::size_t>(takeNumber(line));
      if (std::exchange(start_, start) != start) fits_.clear();
      fits_.push_back(takeNumber(line));
      if (onIteration_) onIteration_({start, fits_});
    } else if (is(kExposedLine)) {
      throw NeedsChoice(
          formatted("mpirun would open a port that asks for no password to the whole network, as "
                    "this system gives it no network of its own: {}. Use one process, or allow the "
                    "open port.",
                    line),
          "control-port", {{"open", "Open the port"}});
    } else if (const bool noRoom = is(kNoRoomLine); noRoom || is(kErrorLine)) {
      if (!error_.empty()) return;
      error_ = line;
      noRoom_ = noRoom;
    } else if (!trimmed(line).empty() && !line.starts_with("---") && other_.size() < kMostQuoted) {
      other_ += formatted(" {}", trimmed(line));
    }
  }

  const Job& job_;
  const FitObserver& onIteration_;
  std::string unfinished_;
  bool started_ = false;
  std::size_t start_ = 0;
  std::vector<double> fits_;
  std::string error_;
  bool noRoom_ = false;
  std::string other_;
};

}  // namespace

std::string missingMpirunText(const std::string& mpirun, std::error_code cause) {
  return formatted(
      "Several processes need MPI, but {} cannot be started: {}. Install Open MPI 5, or name its "
      "mpirun in FIBRA_MPIRUN.",
      mpirun, cause.message());
}

bool namesOtherHosts(const fs::path& hostFile) {
  const auto refuse = [&](const std::string& problem) {
    return Error(formatted("The host file {} {}.", hostFile.string(), problem));
  };
  if (std::error_code unreachable; !fs::is_regular_file(hostFile, unreachable))
    throw refuse("cannot be read");
  std::istringstream file(plainTextOf(hostFile));
  bool any = false;
  bool others = false;
  for (std::string line; std::getline(file, line);) {
    std::string host;
    if (!(std::istringstream(line.substr(0, line.find('#'))) >> host)) continue;
    if (host.starts_with('-') || host.find("@-") != std::string::npos)
      throw refuse(formatted("lists \"{}\", which is not the name of a computer", host));
    any = true;
    host = lowerCase(host.substr(0, host.find(':')));
    others = others || (host != "localhost" && host != "127.0.0.1");
  }
  if (!any) throw refuse("lists no computer. Write one on each line, such as \"node1 slots=4\"");
  return others;
}

void runUnderMpirun(const std::string& program, const fs::path& folder, const Arguments& arguments,
                    const Job& job, const FitObserver& onIteration) {
  std::vector<std::string> words{
      mpirunFor(program), "-n",     std::to_string(processesOf(arguments)),
      "--bind-to",        "none",   "--map-by",
      ":OVERSUBSCRIBE",   "--wdir", folder.string()};
  const auto hostFile = argument<std::string>(arguments, "hostfile");
  if (hostFile) {
    if (folder.string().find(',') != std::string::npos) {
      throw Error(
          formatted("mpirun would take the comma in {} for a list of host files. Set "
                    "FIBRA_SHARED_FOLDER to another place.",
                    folder.parent_path().string()));
    }
    writeTextFile(hostsFile(folder), plainTextOf(*hostFile));
    words.insert(words.end(), {"--hostfile", hostsFile(folder).string()});
  }
  words.insert(words.end(), {program, kRunJob, folder.string()});
  const bool otherHosts = hostFile && namesOtherHosts(*hostFile);
  if (!otherHosts) {
    const bool open = argument<std::string>(arguments, "control-port") == "open";
    words.insert(words.begin(), {program, open ? kRunExposed : kRunIsolated});
  }

  std::optional<ChildProcess> mpirun;
  try {
    mpirun.emplace(words, settingsFor(otherHosts, folder));
  } catch (const std::system_error& error) {
    throw Error(missingMpirunText(words[0], error.code()));
  }
  Listener listener(job, onIteration);
  bool stopping = false;
  while (const std::optional<std::string> output = mpirun->read()) {
    listener.hear(*output);
    if (stopping || !job.stop.stop_requested()) continue;
    stopping = true;
    if (!listener.hasModel()) {
      mpirun->terminate();
      throw Stopped();
    }
    mpirun->write("stop\n");
  }
  if (mpirun->succeeded() && fs::exists(resultFile(folder))) return;
  if (fs::exists(failureFile(folder)) && !fs::is_empty(failureFile(folder)))
    listener.hear("\n" + plainTextOf(failureFile(folder)));
  listener.fail(hostsFile(folder).string(), hostFile.value_or(""));
}

}  // namespace fibra
