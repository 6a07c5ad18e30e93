#include "fibra/gpu_check/cli.hpp"

#include <csignal>
#include <cstdlib>
#include <random>

#include "fibra/base/child_process.hpp"
#include "fibra/gpu_check/device_checks.hpp"

namespace fibra::gpu {
namespace {

namespace fs = std::filesystem;

/// Kept for ending a program, which may have to be killed.
constexpr double kSecondsToEnd = 7;

volatile std::sig_atomic_t pendingSignal = 0;

/// Holds a request to end until the child has ended, which in its own group does not get it.
class DeferredSignals {
 public:
  DeferredSignals()
      : terminate_(std::signal(SIGTERM, note)), interrupt_(std::signal(SIGINT, note)) {}
  ~DeferredSignals() {
    std::signal(SIGTERM, terminate_);
    std::signal(SIGINT, interrupt_);
    if (pendingSignal != 0) std::raise(pendingSignal);
  }

 private:
  static void note(int signal) { pendingSignal = signal; }

  void (*terminate_)(int);
  void (*interrupt_)(int);
};

void setVariable(const char* name, const std::string& value) {
#ifdef _WIN32
  _putenv_s(name, value.c_str());
#else
  setenv(name, value.c_str(), 1);
#endif
}

/// Warnings and progress come before the result, or the error.
std::string lastLine(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text.substr(text.find_last_of("\r\n") + 1);
}

}  // namespace

Cli::Cli(Report& report) : report_(report) {
  do {
    folder_ = fs::temp_directory_path() / formatted("fibra-gpu-check-{}", std::random_device()());
  } while (!fs::create_directory(folder_));
  setVariable("XDG_CACHE_HOME", (folder_ / "cache").string());
}

Cli::~Cli() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

CliRun Cli::run(const Words& arguments, double hungAfter) const {
  const double left = report_.secondsLeft() - kSecondsToEnd;
  if (left <= 0) throw Skipped("lack of time");
  Words words{report_.options().cli.string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  words.emplace_back("--json");
  if (!fs::exists(words[0]) && !fs::exists(words[0] + ".exe"))
    throw Error("there is no " + words[0]);

  const DeferredSignals deferred;
  const Stopwatch watch;
  ChildProcess child(words);
  std::string output;
  while (const std::optional<std::string> more = child.read()) {
    output += *more;
    if (watch.seconds() < std::min(left, hungAfter) && pendingSignal == 0) continue;
    child.terminate();
    if (watch.seconds() >= hungAfter)
      throw Error(formatted("fibra-cli did not end within {:.0f} s", hungAfter));
    throw Skipped(formatted("the time ran out after {:.0f} s of it", watch.seconds()));
  }
  const double seconds = watch.seconds();
  const std::string last = lastLine(output);
  Json result = Json::parse(last, nullptr, false);
  if (!child.succeeded() || !result.is_object())
    throw Error(last.empty() || result.is_object() ? "fibra-cli crashed" : last);
  return {seconds, std::move(result)};
}

void Cli::forget() const { fs::remove_all(folder_ / "cache"); }

bool Cli::findGpu() {
  bool found = false;
  report_.prepare("the GPU's runs", [&] {
    Json row{{"table", "devices"}};
    row.update(run({"doctor"}, 120).result);
    report_.record(row);
    found = row.at("gpu").is_string();
    if (found) return;
    const std::string problem = row.at("gpu_problem");
    if (meansNoGpu(problem)) throw Skipped(problem);
    throw Error(problem);
  });
  return found;
}

}  // namespace fibra::gpu
