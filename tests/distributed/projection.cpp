/// fibra-bench-projection MATRIX WIDTH: what the cost model expects of 16 to 1,024 GPUs, for the
/// matrix times a dense one of that width, or with a width of 0 times itself. Nothing is measured.
#include <algorithm>
#include <iostream>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/distributed/cost_model.hpp"
#include "fibra/io/read.hpp"

namespace fibra::distributed {
namespace {

/// The matrix in parts along a mode.
std::vector<TensorPtr> partsOf(const SparseTensor& matrix, std::size_t mode, const Cuts& cuts) {
  std::vector<Coordinates> entries(cuts.size() - 1, Coordinates(2));
  for (std::size_t e = 0; e < matrix.entryCount(); ++e) {
    std::array position{matrix.indices(0)[e], matrix.indices(1)[e]};
    const std::size_t part = partOf(cuts, position[mode]);
    position[mode] -= cuts[part];
    entries[part].add(position, 1);
  }
  std::vector<TensorPtr> parts;
  for (Coordinates& part : entries) {
    Shape shape = matrix.shape();
    shape[mode] = lengthOf(cuts, parts.size());
    parts.push_back(std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(part)));
  }
  return parts;
}

struct Projection {
  Method method;
  double seconds = 0;
  double bytes = 0;
};

/// The best stationary method, and then the best grid for SUMMA. Stealing is left out, as its finer
/// tiles take five times as long to count.
std::array<Projection, 2> project(const SparseTensor& matrix, Index width, std::size_t processes,
                                  const Rates& rates) {
  Weights weights{Histogram(matrix.length(0)), Histogram(matrix.length(1)),
                  Histogram(width > 0 ? width : matrix.length(1))};
  weights.rows.add(matrix.indices(0));
  weights.inner.add(matrix.indices(1));
  if (width == 0) {
    weights.inner.add(matrix.indices(0));
    weights.columns.add(matrix.indices(1));
  }
  const Cuts cuts = weights.innerCuts(processes);
  const std::vector<TensorPtr> left = partsOf(matrix, 1, cuts);
  const std::vector<TensorPtr> right =
      width > 0 ? std::vector<TensorPtr>(processes) : partsOf(matrix, 0, cuts);

  std::array<Projection, 2> best;
  for (const Method& summa : candidates(processes, {}, Schedule::Summa, false)) {
    const Tiling tiling = weights.tiling(processes, summa.gridRows, false);
    std::vector<Census> censuses(processes);
    for (std::size_t k = 0; k < processes; ++k)
      censuses[k] = takeCensus({k, left[k], right[k]}, tiling, 1);
    for (const Schedule schedule :
         {Schedule::StationaryC, Schedule::StationaryA, Schedule::StationaryB, Schedule::Summa}) {
      const Method method{summa.gridRows, schedule};
      Forecast forecast(processes, method, rates);
      for (const Census& census : censuses) forecast.add(tiling, census);
      Projection& held = best[method.schedule == Schedule::Summa ? 1 : 0];
      if (held.seconds == 0 || forecast.seconds() < held.seconds)
        held = {method, forecast.seconds(), forecast.bytes()};
    }
  }
  return best;
}

void print(const SparseTensor& matrix, Index width) {
  const Rates rates = assumedRates(true, 1, false);
  std::cout << formatted(
      "Assumed for each GPU: {} TFLOP/s, {} GB/s to its host, {} GB/s and {} million gets a "
      "second on the network.\n\n"
      "| GPUs | Schedule | Grid | Moved | Projected ms | SUMMA moves | SUMMA, projected ms |\n"
      "|---|---|---|---|---|---|---|\n",
      rates.flops / 1e12, rates.memoryBytes / 1e9, rates.networkBytes / 1e9, rates.messages / 1e6);
  for (std::size_t processes = 16; processes <= 1024; processes *= 4) {
    const auto [best, summa] = project(matrix, width, processes, rates);
    std::cout << formatted(
        "| {} | {} | {} × {} | {} | {:.2f} | {} | {:.2f} |\n", formatCount(processes),
        keyOf(best.method.schedule), best.method.gridRows, processes / best.method.gridRows,
        formatBytes(static_cast<std::uint64_t>(best.bytes)), 1e3 * best.seconds,
        formatBytes(static_cast<std::uint64_t>(summa.bytes)), 1e3 * summa.seconds);
  }
}

}  // namespace
}  // namespace fibra::distributed

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw fibra::Error("Usage: fibra-bench-projection MATRIX WIDTH");
    const auto matrix = std::get<fibra::TensorPtr>(fibra::readFile(argv[1]).content);
    const auto width = static_cast<fibra::Index>(std::stoul(argv[2]));
    if (matrix->order() != 2 || (width == 0 && matrix->length(0) != matrix->length(1)))
      throw fibra::Error("It takes a matrix, and for a width of 0 a square one.");
    fibra::distributed::print(*matrix, width);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
