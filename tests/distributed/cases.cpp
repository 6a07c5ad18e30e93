/// Runs a group of cases under one mpirun. Prints each claim that fails, and then the count of all.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/distributed/cost_model.hpp"
#include "fibra/distributed/cp.hpp"
#include "fibra/distributed/product.hpp"
#include "fibra/io/read.hpp"
#include "fibra/multiply/multiply.hpp"

namespace fibra::distributed {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSchedules{Schedule::StationaryC, Schedule::StationaryA, Schedule::StationaryB,
                                Schedule::Steal,       Schedule::StealLocal,  Schedule::Summa};

Source sourceOf(const TensorPtr& tensor) {
  return {tensor->shape(), tensor->entryCount(), [=](std::uint64_t first, std::uint64_t count) {
            Coordinates entries(tensor->isFull() ? 0 : tensor->order());
            entries.values.assign(tensor->values().data() + first,
                                  tensor->values().data() + first + count);
            for (std::size_t n = 0; n < entries.indices.size(); ++n)
              entries.indices[n].assign(tensor->indices(n).data() + first,
                                        tensor->indices(n).data() + first + count);
            return entries;
          }};
}

TensorPtr dense(Index rows, Index columns) {
  return std::make_shared<const SparseTensor>(SparseTensor::full(
      unlabelledModes({rows, columns}), randomMatrix(rows, columns, 5).release()));
}

/// In a larger matrix that is otherwise empty.
TensorPtr padded(const TensorPtr& matrix, const Shape& shape) {
  return std::make_shared<const SparseTensor>(unlabelledModes(shape),
                                              sourceOf(matrix).read(0, matrix->entryCount()));
}

bool near(std::span<const double> actual, std::span<const double> expected, double tolerance) {
  const double bound = tolerance * statisticsOf(expected).largestMagnitude();
  return std::ranges::equal(actual, expected,
                            [=](double x, double y) { return std::abs(x - y) <= bound; });
}

struct Problem {
  std::string name;
  TensorPtr a;
  TensorPtr b;
  bool transposeA = false;
  bool transposeB = false;
  TensorPtr expected{};  ///< On the root, once it is needed.
};

class Cases {
 public:
  void awkwardProducts() {
    const TensorPtr skewed = randomTensor({150, 90}, 1500, Spread::Skewed, 1);
    const TensorPtr corner = padded(randomTensor({4, 4}, 9, Spread::Uniform, 2), {60, 60});
    const TensorPtr flat = randomTensor({2, 3}, 3, Spread::Uniform, 3);
    const TensorPtr empty = randomTensor({7, 7}, 0, Spread::Uniform, 4);
    for (Problem& problem :
         std::vector<Problem>{{"skewed SpMM", skewed, dense(90, 7)},
                              {"transposed SpMM", skewed, dense(5, 150), true, true},
                              {"skewed SpGEMM", skewed, skewed, false, true},
                              {"empty tiles, SpMM", corner, dense(60, 1)},
                              {"empty tiles, SpGEMM", corner, corner},
                              {"two rows, SpMM", flat, dense(3, 2)},
                              {"two rows, SpGEMM", flat, flat, true},
                              {"no entries, SpMM", empty, dense(7, 3)},
                              {"no entries, SpGEMM", empty, empty}}) {
      check(problem, {});
      for (const Schedule schedule : kSchedules) {
        for (const Method& method : candidates(team_.size(), {}, schedule, false))
          check(problem, {schedule, method.gridRows});
      }
      check(problem, {.schedule = Schedule::StationaryC, .wholeTiles = true});
    }
    // Its partial products take more than all the slots of a mailbox.
    Problem wide{"long messages", randomTensor({1500, 4}, 3000, Spread::Uniform, 6),
                 randomTensor({4, 3000}, 6000, Spread::Uniform, 7)};
    check(wide, {Schedule::StationaryB, team_.size()});
  }

  void realProducts(const fs::path& data) {
    std::size_t turn = 0;
    for (const std::string name :
         {"karate.mtx", "west0479.mtx", "lp_e226.mtx", "rn50-mag0.9-b2g3.smtx.gz",
          "bcsstk16.mtx.gz", "rajat01.mtx.gz", "email-Enron.mtx.gz"}) {
      const TensorPtr a = std::get<TensorPtr>(readFile(data / "matrices" / name).content);
      std::vector<Problem> problems{{name + " SpMM", a, dense(a->length(1), 9)}};
      if (a->length(0) < 5000) problems.push_back({name + " SpGEMM", a, a, false, true});
      for (Problem& problem : problems) {
        ++turn;
        for (const Schedule schedule : kSchedules) {
          const std::vector<Method> grids = candidates(team_.size(), {}, schedule, false);
          check(problem, {schedule, grids[turn++ % grids.size()].gridRows});
        }
      }
    }
  }

  /// The second of two processes stays outside MPI until the first has done all that it can.
  void busyOwner(const fs::path& scratch) {
    const TensorPtr a = randomTensor({400, 400}, 6000, Spread::Uniform, 1);
    for (Problem& problem : std::vector<Problem>{{"SpMM", a, dense(400, 8)}, {"SpGEMM", a, a}}) {
      for (const Schedule schedule : std::span(kSchedules).first(5)) {
        const fs::path flag = scratch / (problem.name + std::string(keyOf(schedule)));
        const auto onProgress = [&](const Progress& progress) {
          if (team_.isRoot() && progress.activity == kWaitingForOthers) std::ofstream(flag) << 1;
          if (team_.isRoot() || progress.fraction != 0) return;
          for (const Stopwatch watch; !fs::exists(flag);) {
            if (watch.seconds() > 120) throw Error("The first process needed the second's help.");
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
          }
        };
        const ProductRecord done = check(problem, {schedule, 2}, {.onProgress = onProgress});
        if (team_.isRoot()) checkTheft(done, schedule);
      }
    }
  }

  void prefetchAndNeededRows() {
    Problem problem{"prefetch", randomTensor({900, 900}, 700, Spread::Uniform, 1), dense(900, 16)};
    const ProductRecord done = check(problem, {Schedule::StationaryC, team_.size()});
    const ProductRecord whole = check(problem, {Schedule::StationaryC, team_.size(), true});
    if (!team_.isRoot()) return;
    expect(2 * done.record.run.bytesMoved() < whole.record.run.bytesMoved(), "few rows move");
    const Timeline& timeline = *done.record.timeline;
    for (const Lane& lane : timeline.lanes) {
      std::string order;
      for (const Span& span : lane.spans) {
        const std::string& name = timeline.names[span.name];
        if (name == "Get" || name == "SpMM") order += name[0];
      }
      // The first product is local. Each other's gets begin before the product before it.
      std::string wanted;
      for (std::size_t k = 1; k < team_.size(); ++k) wanted += "GS";
      expect(order == wanted + "S", lane.name + " fetches ahead: " + order);
    }
  }

  void fits() {
    const TensorPtr full = std::make_shared<const SparseTensor>(
        SparseTensor::full(unlabelledModes({5, 4, 3}), randomMatrix(5, 12, 1).release()));
    fit("three modes", randomTensor({60, 45, 30}, 3000, Spread::Skewed, 1), 4);
    fit("five modes", randomTensor({3, 20, 2, 15, 9}, 900, Spread::Uniform, 2), 3);
    fit("a dense tensor", full, 2);
    fit("four entries", randomTensor({2, 2, 3}, 4, Spread::Uniform, 3), 1);
  }

  void report() const {
    if (team_.isRoot()) std::cout << claims_ << " claims\n";
  }

 private:
  void expect(bool holds, const std::string& claim) {
    ++claims_;
    if (!holds) std::cout << "FAILED " << current_ << ": " << claim << "\n";
  }

  void expectModel(const ClusterRun& run) {
    // The slack is for the headers of a tiny product's messages.
    const auto moved = static_cast<double>(run.bytesMoved());
    expect(std::abs(static_cast<double>(run.predictedBytes) - moved) <= 0.1 * moved + 500,
           formatted("the model gives {} bytes for {}", run.predictedBytes, moved));
  }

  ProductRecord check(Problem& problem, const ProductOptions& options, const Job& job = {}) {
    Coordinates got(2);
    std::uint64_t announced = 0;
    const auto append = [&](const Coordinates& part) {
      got.values.insert(got.values.end(), part.values.begin(), part.values.end());
      for (std::size_t n = 0; n < part.indices.size(); ++n)
        got.indices[n].insert(got.indices[n].end(), part.indices[n].begin(), part.indices[n].end());
    };
    ProductRecord done =
        multiply(team_, *cpu_, {sourceOf(problem.a), problem.transposeA},
                 {sourceOf(problem.b), problem.transposeB}, options,
                 {[&](std::uint64_t entries) { announced = entries; }, append}, job);
    const Tiling& tiling = done.tiling;
    Counts times(tiling.rowTiles() * tiling.gridColumns * team_.size());
    for (const Task& task : done.computed)
      ++times[(task.i * tiling.gridColumns + task.j) * team_.size() + task.k];
    team_.sum(times);
    if (!team_.isRoot()) return done;

    const ClusterRun& run = done.record.run;
    current_ =
        formatted("{}, {}, {}x{}", problem.name, run.schedule, run.gridRows, run.gridColumns);
    if (!problem.expected) {
      problem.expected =
          fibra::multiply(*cpu_, *problem.a, *problem.b, {problem.transposeA, problem.transposeB})
              .tensor;
    }
    const SparseTensor& expected = *problem.expected;
    expect(announced == expected.entryCount() && near(got.values, expected.values(), 1e-12),
           "the values are those of one process");
    for (std::size_t n = 0; n < 2 && !problem.b->isFull(); ++n)
      expect(std::ranges::equal(got.indices[n], expected.indices(n)), "so are the indices");
    expect(std::ranges::max(times) <= 1, "no product is computed twice");
    expect(options.schedule || !run.reason.empty(), "it says what it picked");
    expectModel(run);
    return done;
  }

  void checkTheft(const ProductRecord& done, Schedule schedule) {
    const ClusterRun& run = done.record.run;
    const ProcessRun& first = run.processes[0];
    expect(run.bytes[1][0] > 0, "it got tiles from the busy process");
    expect((first.stolen > 0) == steals(schedule), "it steals if it may");
    expect((run.processes[1].products == 0) == (schedule == Schedule::Steal),
           "only plain stealing leaves the busy process nothing");
    if (schedule == Schedule::Steal)
      expect(2 * first.stolen == first.products, "half of all products are stolen");
    if (schedule != Schedule::StealLocal) return;
    for (const Task& task : done.computed) {
      expect(done.tiling.ownerOfA(task) == 0 || done.tiling.ownerOfB(task) == 0,
             "it has a tile of what it steals");
    }
  }

  void fit(const std::string& name, const TensorPtr& tensor, std::size_t rank) {
    const CpOptions options{.rank = rank, .maxIterations = 8, .tolerance = 0, .starts = 2};
    const auto [record, result] =
        fitCp(team_, *cpu_, sourceOf(tensor), tensor->modes(), options, {});
    if (!team_.isRoot()) return;
    current_ = name;
    const CpResult expected = fibra::fitCp(*cpu_, tensor, options);
    expect(near(result.run.startFits, expected.run.startFits, 1e-7), "the fits agree");
    expect(near(result.model.weights, expected.model.weights, 1e-6), "the weights agree");
    for (std::size_t n = 0; n < tensor->order(); ++n) {
      expect(near(result.model.factors[n].values(), expected.model.factors[n].values(), 1e-6),
             "the factors agree");
    }
    expect((record.run.bytesMoved() > 0) == (team_.size() > 1), "rows move between processes");
    expectModel(record.run);
  }

  Team team_;
  BackendPtr cpu_ = makeCpuBackend();
  std::string current_;
  std::size_t claims_ = 0;
};

}  // namespace
}  // namespace fibra::distributed

int main(int argc, char** argv) {
  const fibra::distributed::Session session;
  const std::vector<std::string> words(argv + 1, argv + argc);
  fibra::withThreads(1, [&] {
    fibra::distributed::Cases cases;
    if (words.at(0) == "real") cases.realProducts(words.at(1));
    if (words[0] == "busy") cases.busyOwner(words.at(1));
    if (words[0] == "awkward") cases.awkwardProducts();
    if (words[0] == "prefetch") cases.prefetchAndNeededRows();
    if (words[0] == "cp") cases.fits();
    cases.report();
  });
}
