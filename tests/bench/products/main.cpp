#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>

#include "fibra/base/formatted.hpp"
#include "fibra/base/kernel_rates.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/io/read.hpp"
#include "fibra/multiply/multiply.hpp"
#include "layouts.hpp"
#include "race.hpp"
#include "tracing.hpp"

namespace fibra::bench {
namespace {

constexpr std::size_t kTallRows = 2'000'000;
constexpr double kMebibyte = 1 << 20;

struct Options {
  std::vector<std::string> multiplied;
  std::vector<std::string> squared;
  std::vector<std::string> decomposed;
  std::vector<std::size_t> ranks{5, 10, 16, 32, 50, 100};
  bool tall = false;
  bool tracing = false;
  int rounds = 3;
  std::optional<Library> mkl;
  std::optional<Library> graphBlas;
  std::optional<Library> openBlas;
};

struct Input {
  explicit Input(const std::filesystem::path& path)
      : name(path.filename().string().substr(0, path.filename().string().find('.'))),
        tensor(std::get<TensorPtr>(readFile(path).content)) {
    if (tensor->order() != 2) throw Error(path.string() + " is not a matrix.");
    view = {tensor->length(1), tensor->sliceOffsets(), tensor->indices(1), tensor->values()};
  }

  std::string name;
  TensorPtr tensor;
  SparseView view;
};

/// The most that `work` adds to the resident memory.
std::uint64_t peakGrowth(const std::function<void()>& work) {
  std::ofstream("/proc/self/clear_refs") << 5;
  const std::uint64_t before = residentMemory();
  work();
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return std::max(1024 * kibibytes, before) - before;
}

class Benchmark {
 public:
  explicit Benchmark(const Options& options) : options_(options) {
    machine_.cpu = backend_->measureCeilings();
    const Ceilings& ceilings = machine_.cpu.value();
    std::cout << formatted(
        "{}; {:.1f} GB/s and {:.1f} GFLOP/s. FP64. Milliseconds: the median, and "
        "half the range, over the rounds\n\n",
        backend_->description(), ceilings.bytesPerSecond / 1e9, ceilings.doubleFlops / 1e9);
  }

  void sparseByDense() const {
    Table table("Sparse × dense", {"Fibra's plan"});
    for (const std::string& path : options_.multiplied) {
      const Input a(path);
      for (const std::size_t width : {32, 128}) {
        const Matrix b = randomMatrix(a.view.columns, width, 1);
        Matrix c(a.view.rows(), width);
        const Stopwatch planning;
        const auto prepared = device_.prepare(Kernel::Spmm, a.view, width, {}, {});
        const std::string planned = formatted("{:.1f}", 1e3 * planning.seconds());
        const auto ours = [&](const Job& job) { prepared->multiply(b.view(), c.values(), job); };
        Contenders all{writingTo(c, "Fibra", [&] { ours({}); })};
        if (options_.mkl) add(all, mklSpmm(*options_.mkl, a.view, b, c));
        if (options_.graphBlas) add(all, graphBlasSpmm(*options_.graphBlas, a.view, b));
        table.add(formatted("{}, width {}", a.name, width), floorOf(ours),
                  race(all, options_.rounds), {planned});
      }
    }
    table.print();
  }

  void sparseBySparse() const {
    Table table("A · A, from the operand to a new result",
                {"Peak memory, MiB", "Twice the operand plus the result, MiB"});
    for (const std::string& path : options_.squared) {
      const Input a(path);
      const auto ours = [&](const Job& job) {
        return multiply(*backend_, *a.tensor, *a.tensor, {}, job).tensor;
      };
      std::uint64_t entries = 0;
      const std::uint64_t growth = peakGrowth([&] { entries = ours({})->entryCount(); });
      const auto operand = static_cast<double>(compressedBytes(a.view.rows(), a.view.entries()));
      const auto result = static_cast<double>(compressedBytes(a.view.rows(), entries));
      Contenders all{{"Fibra", [&] { ours({}); },
                      [&] {
                        const TensorPtr square = ours({});
                        return std::vector(square->values().begin(), square->values().end());
                      }}};
      if (options_.graphBlas) add(all, graphBlasSquare(*options_.graphBlas, a.view));
      table.add(a.name, floorOf(ours), race(all, options_.rounds),
                {formatted("{:.1f}", (operand + static_cast<double>(growth)) / kMebibyte),
                 formatted("{:.1f}", (2 * operand + result) / kMebibyte)});
    }
    table.print();
  }

  void tallAndSkinny() const {
    Table table("Tall and skinny: X has 2,000,000 rows, and L is 8,000 × 8,000", {});
    for (const std::size_t width : {8, 16, 32}) {
      const Matrix x = randomMatrix(kTallRows, width, 1);
      addDense(table, "X · S (TSM2L)", x, false, randomMatrix(width, width, 2));
      addDense(table, "Xᵀ · X (Gram)", x, true, x);
      addDense(table, "L · T (TSM2)", randomMatrix(8000, 8000, 3), false,
               randomMatrix(8000, width, 4));
    }
    table.print();
  }

 private:
  static void add(Contenders& all, const Contenders& more) {
    all.insert(all.end(), more.begin(), more.end());
  }

  void addDense(Table& table, const char* name, const Matrix& a, bool transposeA,
                const Matrix& b) const {
    Matrix c(transposeA ? a.columns() : a.rows(), b.columns());
    const auto ours = [&](const Job& job) {
      device_.multiply(a.view(), transposeA, b.view(), c.values(), {}, job);
    };
    Contenders all{writingTo(c, "Fibra", [&] { ours({}); })};
    if (options_.openBlas) add(all, openBlasProduct(*options_.openBlas, a, transposeA, b, c));
    table.add(formatted("{}, width {}", name, b.columns()), floorOf(ours),
              race(all, options_.rounds));
  }

  /// The least time of the kernel that has the most flops.
  double floorOf(const std::function<void(const Job&)>& work) const {
    Trace trace;
    work({.trace = &trace});
    const KernelTotal kernel = std::ranges::max(trace.totals(), {}, &KernelTotal::flops);
    return ratesOf(kernel, machine_).shareOfCeiling.value_or(0) * kernel.seconds;
  }

  const Options& options_;
  BackendPtr backend_ = makeCpuBackend();
  const Multiplier& device_ = multiplierOf(*backend_);
  Profile machine_;
};

int run(int argc, char** argv) {
  Options options;
  int threads = 0;
  CLI::App app("Times the CPU's products, beside the libraries that are named.");
  const auto addPeer = [&](const char* flag, std::optional<Library>& peer) {
    app.add_option_function<std::string>(flag, [&peer](const auto& path) { peer.emplace(path); });
  };
  app.add_option("--spmm", options.multiplied);
  app.add_option("--spgemm", options.squared);
  app.add_option("--layouts", options.decomposed);
  app.add_option("--ranks", options.ranks);
  app.add_flag("--tall", options.tall);
  app.add_flag("--tracing", options.tracing);
  app.add_option("--rounds", options.rounds)->check(CLI::PositiveNumber);
  app.add_option("--threads", threads);
  addPeer("--mkl", options.mkl);
  addPeer("--graphblas", options.graphBlas);
  addPeer("--openblas", options.openBlas);
  CLI11_PARSE(app, argc, argv);

  if (options.graphBlas) startGraphBlas(*options.graphBlas);
  withThreads(threads, [&] {
    const Benchmark benchmark(options);
    benchmark.sparseByDense();
    benchmark.sparseBySparse();
    if (!options.decomposed.empty())
      printLayouts(options.decomposed, options.ranks, options.rounds);
    if (options.tall) benchmark.tallAndSkinny();
    if (options.tracing) printTracingCost(*makeCpuBackend());
  });
  return 0;
}

}  // namespace
}  // namespace fibra::bench

int main(int argc, char** argv) {
  try {
    return fibra::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "Error: " << error.what() << '\n';
    return 1;
  }
}
