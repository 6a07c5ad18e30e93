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
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(most) - 1);
    ranked.resize(most);
  };
  if (most == 0) return {};
  std::vector<Ranked> parts(partsFor(count, 0));
  std::vector worst(parts.size(), std::numeric_limits<double>::infinity());
  scan(count, parts.size(), job, [&](std::size_t part, std::size_t begin, std::size_t end) {
    Ranked& kept = parts[part];
    for (std::size_t k = begin; k < end; ++k) {
      if (const double negated = -score(k); negated <= worst[part]) kept.emplace_back(negated, k);
    }
    if (kept.size() / 2 < most) return;
    trim(kept);
    worst[part] = kept.back().first;
  });

  Ranked all = std::move(parts[0]);
  for (std::size_t part = 1; part < parts.size(); ++part)
    all.insert(all.end(), parts[part].begin(), parts[part].end());
  if (all.size() > most) trim(all);
  std::ranges::sort(all);
  std::vector<std::size_t> numbers(all.size());
  std::ranges::transform(all, numbers.begin(), &Ranked::value_type::second);
  return numbers;
}

}  // namespace fibra
