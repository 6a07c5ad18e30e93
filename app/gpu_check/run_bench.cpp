#include "fibra/gpu_check/run_bench.hpp"

#include <cmath>
#include <map>

#include "fibra/gpu_check/run_jobs.hpp"
#include "fibra/gpu_check/whole_run.hpp"

namespace fibra::gpu {
namespace {

/// A shorter run is made three times, and the least time counts: noise would flag it otherwise.
constexpr double kShortSeconds = 0.15;

/// Far more than the slowest method takes on two cores.
double hungAfter(std::uint64_t draws) { return 60 + 2e-5 * draws; }

std::string caseName(const RunJob& job, Precision precision, const std::string& input) {
  return formatted("{}{} {} {}", job.name, job.rank == 0 ? "" : formatted(" rank {}", job.rank),
                   typeName(precision), input);
}

/// The number or text at a JSON pointer, or a dash.
Cell cellOf(const Json& row, const std::string& pointer, std::string_view pattern = "{:.3f}") {
  const Json value = row.value(Json::json_pointer(pointer), Json());
  if (!value.is_number()) return value.is_string() ? value.get<std::string>() : "-";
  const double number = value;
  return formattedFrom(pattern, std::make_format_args(number));
}

class RunBench {
 public:
  explicit RunBench(Report& report, int inputWidth = 7)
      : report_(report),
        cli_(report),
        hasGpu_(cli_.findGpu()),
        table_(report, "runs",
               {{"job", "", -18},
                {"input", "", -inputWidth},
                {"entries", "", 11},
                {"rank", "", 4},
                {"type", "", -4},
                {"CPU s", "", 7},
                {"GPU s", "", 7},
                {"auto s", "", 7},
                {"chose", "", -5},
                {"/ best", "", 6},
                {"result", "", 13},
                {"GPU off by", "", 10},
                {"", "", -4}}) {}

  /// Size by size, so that a lack of time costs only the largest.
  void runGenerated(const std::vector<RunJob>& jobs) {
    std::map<std::string, double> secondsPerDraw;
    for (int power = report_.quick() ? 3 : 4; power <= (report_.quick() ? 3 : 8); ++power) {
      const auto draws = static_cast<std::uint64_t>(std::llround(std::pow(10, power)));
      std::map<Family, DataFile> files;
      for (const Precision precision : report_.options().precisions) {
        for (const RunJob& job : jobs) {
          if (draws > job.mostDraws) continue;
          if (precision == Precision::Float32 && !job.inSinglePrecision) continue;
          report_.attempt(caseName(job, precision, formatted("1e{}", power)), [&] {
            double& pace = secondsPerDraw[caseName(job, precision, "")];
            if (pace * draws > report_.secondsLeft()) throw Skipped("lack of time");
            if (!files.contains(job.family))
              files.emplace(job.family, writeInput(job.family, draws, cli_.folder()));
            pace = compare(job, files.at(job.family), precision, hungAfter(draws)) / draws;
          });
        }
      }
    }
    summarize();
  }

  void runFiles() {
    for (const std::filesystem::path& path : report_.options().files) {
      report_.prepare(path.filename().string(), [&] { runFile(path); });
    }
    summarize();
  }

 private:
  void runFile(const std::filesystem::path& path) {
    const Json facts = cli_.run({"info", path.string()}, HUGE_VAL).result;
    const DataFile file{path, path.filename().string(), facts.at("shape"), facts.at("entries")};
    for (const std::size_t rank : report_.options().ranksOr({10})) {
      for (const Precision precision : report_.options().precisions) {
        const RunJob job = cpAlsJob(report_.options(), rank);
        report_.attempt(caseName(job, precision, file.name),
                        [&] { compare(job, file, precision, HUGE_VAL); });
      }
    }
  }

  CliRun time(Words command, const char* device, double limit) const {
    command.insert(command.end(), {"--device", device});
    CliRun best = cli_.run(command, limit);
    for (int k = 1; k < 3 && best.seconds < kShortSeconds && !report_.quick(); ++k) {
      if (CliRun again = cli_.run(command, limit); again.seconds < best.seconds)
        best = std::move(again);
    }
    return best;
  }

  /// Returns the seconds of one run on each device. If one fails, those before it are recorded.
  double compare(const RunJob& job, const DataFile& file, Precision precision, double limit) {
    Words command = job.command(file);
    command.insert(command.end(), {"--precision", precision == Precision::Float64 ? "f64" : "f32"});
    WholeRun run{job.measure, precision};
    run.cpu = time(command, "cpu", limit);
    try {
      if (hasGpu_) run.gpu = time(command, "gpu", limit);
      run.automatic = time(command, "auto", limit);
    } catch (const Error&) {
      add(job, file, command, run);
      throw;
    }
    if (const Json row = add(job, file, command, run); row.at("agrees") == false) {
      throw Error(formatted("the {} is {} on the CPU, {} on the GPU and {} with auto", job.measure,
                            row["cpu"][job.measure].dump(), row["gpu"][job.measure].dump(),
                            row["auto"][job.measure].dump()));
    }
    return run.cpu->seconds + (run.gpu ? run.gpu->seconds : 0) + run.automatic->seconds;
  }

  Json add(const RunJob& job, const DataFile& file, const Words& command, const WholeRun& run) {
    Json row{{"table", "runs"},
             {"job", job.name},
             {"input", file.name},
             {"shape", file.shape},
             {"entries", file.entries},
             {"rank", job.rank == 0 ? Json() : Json(job.rank)},
             {"precision", typeName(run.precision)},
             {"command", command}};
    row.update(judge(run, report_.times()));
    report_.record(row);
    const bool slow = row["auto_slow"] == true;
    judged_ += row["auto_slow"].is_boolean() ? 1 : 0;
    slow_ += slow ? 1 : 0;
    table_.show({job.name, file.name, Cell::count(file.entries), cellOf(row, "/rank", "{}"),
                 typeName(run.precision), cellOf(row, "/cpu/seconds"), cellOf(row, "/gpu/seconds"),
                 cellOf(row, "/auto/seconds"), cellOf(row, "/auto/device"),
                 cellOf(row, "/auto_ratio", "{:.2f}"),
                 cellOf(row, formatted("/cpu/{}", job.measure), "{:.7g}"),
                 cellOf(row, "/difference", "{:.1e}"), slow ? "SLOW" : ""});
    return row;
  }

  void summarize() const {
    if (judged_ == 0) return;
    print(formatted("auto was over 20% slower than {} in {} of {} runs.",
                    hasGpu_ ? "the better device" : "the CPU", slow_, judged_));
  }

  Report& report_;
  Cli cli_;
  bool hasGpu_;
  Table table_;
  std::size_t judged_ = 0;
  std::size_t slow_ = 0;
};

}  // namespace

void runCpJobs(Report& report) { RunBench(report).runGenerated(cpJobs(report.options())); }
void runMethodJobs(Report& report) { RunBench(report).runGenerated(methodJobs(report.options())); }
void runProductJobs(Report& report) {
  RunBench(report).runGenerated(productJobs(report.options()));
}
void runFiles(Report& report) { RunBench(report, 24).runFiles(); }

}  // namespace fibra::gpu
