#include "race.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <thread>

#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/compare_products.hpp"

namespace fibra::bench {
namespace {

/// OpenMP's idle threads spin for up to 200 ms, and would slow whoever comes next.
constexpr std::chrono::milliseconds kSettle{250};
constexpr double kTurnSeconds = 0.15;
constexpr std::size_t kLeastCalls = 3;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double takeTurn(const Contender& contender) {
  std::this_thread::sleep_for(kSettle);
  contender.run();
  std::vector<double> times;
  for (const Stopwatch turn; times.size() < kLeastCalls || turn.seconds() < kTurnSeconds;) {
    const Stopwatch call;
    contender.run();
    times.push_back(call.seconds());
  }
  return median(times);
}

void printRow(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) std::cout << "| " << cell << ' ';
  std::cout << "|\n";
}

}  // namespace

Contender writingTo(Matrix& c, std::string program, const std::function<void()>& run) {
  return {std::move(program), run, [&c, run] {
            std::ranges::fill(c.values(), 1e100);
            run();
            return std::vector(c.values().begin(), c.values().end());
          }};
}

std::vector<Timing> race(const Contenders& contenders, int rounds) {
  const std::vector<double> expected = contenders.front().values();
  for (const Contender& contender : std::span(contenders).subspan(1)) {
    if (productDifference(contender.values(), expected) > productTolerance(Precision::Float64)) {
      throw Error(contender.program + " and Fibra disagree.");
    }
  }
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t k = 0; k < contenders.size(); ++k) times[k].push_back(takeTurn(contenders[k]));
  }
  std::vector<Timing> timings;
  for (std::size_t k = 0; k < contenders.size(); ++k) {
    const auto [least, most] = std::ranges::minmax(times[k]);
    const double middle = median(times[k]);
    const Timing timing{contenders[k].program, middle, (most - least) / 2 / middle};
    if (timings.empty() || timings.back().program != timing.program) {
      timings.push_back(timing);
    } else if (timing.seconds < timings.back().seconds) {
      timings.back() = timing;
    }
  }
  return timings;
}

Table::Table(std::string title, std::vector<std::string> moreHeadings)
    : title_(std::move(title)), moreHeadings_(std::move(moreHeadings)) {}

void Table::add(const std::string& input, double floor, const std::vector<Timing>& timings,
                const std::vector<std::string>& more) {
  std::vector<std::string> headings{"Input", "Floor"};
  std::vector<std::string> row{input, formatted("{:.1f}", 1e3 * floor)};
  for (const Timing& timing : timings) {
    headings.push_back(timing.program);
    row.push_back(formatted("{:.1f} ±{:.0f}%", 1e3 * timing.seconds, 100 * timing.spread));
  }
  if (timings.size() > 1) {
    ratios_.push_back(
        std::ranges::min(std::span(timings).subspan(1), {}, &Timing::seconds).seconds /
        timings.front().seconds);
    headings.emplace_back("Against the fastest other");
    row.push_back(formatted("{:.2f}×", ratios_.back()));
  }
  headings.insert(headings.end(), moreHeadings_.begin(), moreHeadings_.end());
  row.insert(row.end(), more.begin(), more.end());
  if (rows_.empty()) rows_ = {headings, std::vector<std::string>(headings.size(), "---")};
  rows_.push_back(row);
}

void Table::print() const {
  if (rows_.empty()) return;
  std::cout << title_ << "\n\n";
  std::ranges::for_each(rows_, printRow);
  double logarithms = 0;
  for (const double ratio : ratios_) logarithms += std::log(ratio);
  if (!ratios_.empty()) {
    std::cout << formatted("\nGeometric mean: {:.2f}×\n",
                           std::exp(logarithms / static_cast<double>(ratios_.size())));
  }
  std::cout << '\n' << std::flush;
}

}  // namespace fibra::bench
