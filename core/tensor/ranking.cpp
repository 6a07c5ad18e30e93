#include "fibra/tensor/ranking.hpp"

#include <limits>
#include <utility>

#include "fibra/tensor/scan.hpp"

namespace fibra {

std::vector<std::size_t> highestOf(std::size_t count, std::size_t most,
                                   const std::function<double(std::size_t)>& score,
                                   const Job& job) {
  // With the score negated, the pairs' own order puts the best first.
  using Ranked = std::vector<std::pair<double, std::size_t>>;
  const auto trim = [most](Ranked& ranked) {
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), most));
  };
  if (most == 0) return {};
  std::vector<Ranked> parts(partsFor(count, most));
  scan(count, parts.size(), job, [&](std::size_t part, std::size_t begin, std::size_t end) {
    Ranked& kept = parts[part];
    const double worst =
        kept.size() < most ? std::numeric_limits<double>::infinity() : kept.back().first;
    for (std::size_t k = begin; k < end; ++k) {
      if (const double negated = -score(k); negated <= worst) kept.emplace_back(negated, k);
    }
    trim(kept);
  });

  Ranked all;
  for (const Ranked& part : parts) all.insert(all.end(), part.begin(), part.end());
  trim(all);
  std::vector<std::size_t> numbers(all.size());
  std::ranges::transform(all, numbers.begin(), &Ranked::value_type::second);
  return numbers;
}

}  // namespace fibra
