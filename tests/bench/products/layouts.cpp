#include "layouts.hpp"

#include <algorithm>
#include <iostream>

#include "fibra/base/formatted.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/cpu/cp/workspace.hpp"
#include "fibra/io/read.hpp"
#include "race.hpp"

namespace fibra::bench {
namespace {

std::vector<cpu::LayoutChoice> everyLayout(const SparseTensor& tensor,
                                           std::span<const cpu::Split> splits,
                                           const CpSetup& setup) {
  std::vector<cpu::LayoutChoice> layouts;
  const auto add = [&](CpuLayout wanted, std::span<const cpu::Split> among) {
    const auto choice = chooseLayout(tensor.shape(), tensor.entryCount(), among, setup, wanted);
    if (choice.layout == wanted) layouts.push_back(choice);
  };
  add(CpuLayout::Sorted, {});
  add(CpuLayout::Dense, {});
  for (const cpu::Split& split : splits) add(CpuLayout::Split, {&split, 1});
  return layouts;
}

Contender sweepsOf(const TensorPtr& tensor, const CpSetup& setup, const cpu::LayoutChoice& choice) {
  const std::shared_ptr<CpWorkspace> work = makeWorkspace(tensor, setup, choice, {});
  for (std::size_t n = 0; n < tensor->order(); ++n)
    work->setFactor(n, randomMatrix(tensor->length(n), setup.rank, n));
  const Matrix first = work->mttkrp(0);
  return {choice.plan.layout,
          [work, order = tensor->order(), zero = Matrix(setup.rank, setup.rank)] {
            // Factors of zeros cost as much as any, and cannot overflow.
            for (std::size_t n = 0; n < order; ++n) work->updateFactor(n, zero);
          },
          [first] { return std::vector(first.values().begin(), first.values().end()); }};
}

}  // namespace

void printLayouts(std::span<const std::string> tensors, std::span<const std::size_t> ranks,
                  int rounds) {
  std::cout << "| Input | Rank | Chosen over best | Each layout, the chosen one in bold |\n"
               "| --- | --- | --- | --- |\n";
  for (const std::filesystem::path path : tensors) {
    const TensorPtr tensor = std::get<TensorPtr>(readFile(path).content);
    const std::vector<cpu::Split> splits = cpu::possibleSplits(*tensor);
    for (const std::size_t rank : ranks) {
      const CpSetup setup{.rank = rank};
      const std::string chosen =
          chooseLayout(tensor->shape(), tensor->entryCount(), splits, setup, CpuLayout::Automatic)
              .plan.layout;
      Contenders all;
      for (const cpu::LayoutChoice& choice : everyLayout(*tensor, splits, setup))
        all.push_back(sweepsOf(tensor, setup, choice));
      const std::vector<Timing> timings = race(all, rounds);
      std::string each;
      for (const Timing& timing : timings) {
        each +=
            formatted("{0}{1}{2} {3:.3g}{1}", each.empty() ? "" : "; ",
                      timing.program == chosen ? "**" : "", timing.program, 1e3 * timing.seconds);
      }
      const double ratio = std::ranges::find(timings, chosen, &Timing::program)->seconds /
                           std::ranges::min(timings, {}, &Timing::seconds).seconds;
      std::cout << formatted("| {} | {} | {:.2f} | {} |\n", path.stem().string(), rank, ratio, each)
                << std::flush;
    }
  }
}

}  // namespace fibra::bench
