#include "fibra/gpu_check/run_jobs.hpp"

namespace fibra::gpu {
namespace {

/// Beyond it the factors, or the square, would take tens of gigabytes.
constexpr std::uint64_t kMostDrawsIfLarge = 10'000'000;

/// With no tolerance, so that each device does the same work.
RunJob fit(const Options& options, std::string name, std::size_t rank, std::size_t iterations,
           const Words& words) {
  const std::size_t count = options.iterations.value_or(options.quick ? 2 : iterations);
  return {std::move(name), rank, Family::Mid3, [=](const DataFile& file) {
            Words command = words;
            command.insert(command.begin() + 1, file.path.string());
            command.insert(command.end(), {"--iters", std::to_string(count), "--tol", "0"});
            return command;
          }};
}

std::string dense(std::uint64_t rows, std::size_t columns, int seed = 1) {
  return formatted("random:{}x{}:{}", rows, columns, seed);
}

}  // namespace

RunJob cpAlsJob(const Options& options, std::size_t rank) {
  return fit(options, "CP-ALS", rank, 50, {"cp", "--rank", std::to_string(rank)});
}

std::vector<RunJob> cpJobs(const Options& options) {
  const std::vector<std::size_t> ranks = options.ranksOr({32, 10, 5});
  std::vector<RunJob> jobs;
  jobs.reserve(ranks.size() + 1);
  for (const std::size_t rank : ranks) jobs.push_back(cpAlsJob(options, rank));
  RunJob& longModes = jobs.emplace_back(
      fit(options, "CP-ALS, long modes", ranks[0], 10, {"cp", "--rank", std::to_string(ranks[0])}));
  longModes.family = Family::Long3;
  longModes.mostDraws = kMostDrawsIfLarge;
  longModes.inSinglePrecision = false;  // Its fit is too near 0 for FP32 to resolve.
  return jobs;
}

std::vector<RunJob> methodJobs(const Options& options) {
  std::vector<RunJob> jobs;
  for (const std::size_t rank : options.ranksOr({10})) {
    const std::string r = std::to_string(rank);
    const auto add = [&](const char* name, const Words& words) -> RunJob& {
      return jobs.emplace_back(fit(options, name, rank, 10, words));
    };
    add("non-negative", {"cp", "--rank", r, "--method", "nonneg"});
    add("Poisson", {"cp", "--rank", r, "--method", "poisson"}).measure = "log_likelihood";
    add("unknown cells", {"cp", "--rank", r, "--absent", "unknown", "--ridge", "0.1"});
    add("Tucker", {"tucker", "--ranks", formatted("{0},{0},{0}", rank)});
    add("sweep", {"sweep", "--ranks", formatted("{}-{}", rank / 2 + 1, rank), "--starts", "2"});
  }
  return jobs;
}

std::vector<RunJob> productJobs(const Options& options) {
  std::vector<RunJob> jobs;
  const auto add = [&](const char* name, std::size_t width, Family family,
                       const std::function<Words(const std::string&, Index)>& command) -> RunJob& {
    return jobs.emplace_back(RunJob{
        name, width, family,
        [=](const DataFile& file) { return command(file.path.string(), file.shape[0]); }, "norm"});
  };
  for (const std::size_t w : options.ranksOr({32})) {
    add("SpMM", w, Family::Graph,
        [=](const std::string& a, Index side) -> Words { return {"multiply", a, dense(side, w)}; });
    add("SDDMM", w, Family::Graph, [=](const std::string& a, Index side) -> Words {
      return {"sddmm", a, dense(side, w), dense(side, w, 2)};
    });
    add("chain of SpMMs", w, Family::Graph, [=](const std::string& a, Index side) -> Words {
      return {"eval", "Y[i,r] = A[i,j] * A[j,k] * A[k,l] * B[l,r]", "A=" + a,
              "B=" + dense(side, w)};
    });
    // The graph gives these two only their number of rows.
    add("TSM2L", w, Family::Graph, [=](const std::string&, Index side) -> Words {
      return {"multiply", dense(side, w), dense(w, w, 2)};
    });
    add("Gram", w, Family::Graph, [=](const std::string&, Index side) -> Words {
      return {"multiply", dense(side, w), dense(side, w, 2), "--transpose-a"};
    });
  }
  add("SpGEMM", 0, Family::Uniform, [](const std::string& a, Index) -> Words {
    return {"multiply", a, a};
  }).mostDraws = kMostDrawsIfLarge;
  return jobs;
}

}  // namespace fibra::gpu
