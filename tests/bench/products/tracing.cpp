#include "tracing.hpp"

#include <algorithm>
#include <iostream>

#include "fibra/base/formatted.hpp"
#include "fibra/base/profiler.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/multiply/multiply.hpp"

namespace fibra::bench {
namespace {

/// The cost is less than the noise of one run, so many pairs are taken, each in the other order.
constexpr std::size_t kPairs = 401;

void printCost(const char* name, const std::function<void(const Job&)>& work) {
  std::size_t events = 0;
  const auto time = [&](bool traced) {
    const Stopwatch watch;
    if (traced) {
      Profiler profiler({});
      work(profiler.job());
      const TimelinePtr timeline = profiler.timeline();
      events = 0;
      for (const Lane& lane : timeline->lanes) events += lane.spans.size();
    } else {
      work({});
    }
    return watch.seconds();
  };
  std::vector<double> plain;
  std::vector<double> costs;
  for (std::size_t pair = 0; pair < kPairs; ++pair) {
    const bool tracedFirst = pair % 2 == 0;
    const double first = time(tracedFirst);
    const double second = time(!tracedFirst);
    plain.push_back(tracedFirst ? second : first);
    costs.push_back(100 * ((tracedFirst ? first : second) / plain.back() - 1));
  }
  std::ranges::sort(plain);
  std::ranges::sort(costs);
  // The median of 401 lies within 20 places of the middle, with 95% confidence.
  constexpr std::size_t kMiddle = kPairs / 2;
  constexpr std::size_t kPlaces = 20;
  std::cout << formatted("| {} | {:.1f} | {} | {:+.1f}% ({:+.1f} to {:+.1f}) |\n", name,
                         1e3 * plain[kMiddle], events, costs[kMiddle], costs[kMiddle - kPlaces],
                         costs[kMiddle + kPlaces]);
}

}  // namespace

void printTracingCost(const Backend& backend) {
  std::cout << "The cost of a profile: the median of 401 pairs, with its 95% interval\n\n"
               "| Job | Untraced | Events | Cost |\n| --- | --- | --- | --- |\n";
  const auto fit = [&](const TensorPtr& tensor, std::size_t rank, std::size_t iterations) {
    return [=, &backend](const Job& job) {
      fitCp(backend, tensor, {.rank = rank, .maxIterations = iterations, .tolerance = 0}, job);
    };
  };
  printCost("CP-ALS, 60,000 entries, rank 3",
            fit(randomTensor({5, 200, 60}, 500'000, Spread::Uniform, 1), 3, 200));
  printCost("CP-ALS, 300,000 entries, rank 32",
            fit(randomTensor({9000, 200, 9000}, 300'000, Spread::Uniform, 1), 32, 3));
  const TensorPtr a = randomTensor({50'000, 50'000}, 2'000'000, Spread::Uniform, 1);
  const SparseTensor b =
      SparseTensor::full(unlabelledModes({50'000, 32}), randomMatrix(50'000, 32, 1).release());
  printCost("SpMM, 2,000,000 entries, width 32",
            [&](const Job& job) { multiply(backend, *a, b, {}, job); });
}

}  // namespace fibra::bench
