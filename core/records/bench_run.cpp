#include "fibra/records/bench_run.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/kernel_rates.hpp"

namespace fibra {
namespace {

/// The run of the family's first input that was run in the same way.
const BenchedRun& counterpartOf(const BenchRun& bench, const BenchedRun& run) {
  const auto way = [](const BenchedRun& each) {
    return std::tie(each.family, each.width, each.onGpu, each.singlePrecision, each.variant,
                    each.threads);
  };
  const auto found = std::ranges::find(bench.runs, way(run), way);
  return found != bench.runs.end() ? *found : run;
}

/// By more than half their spreads, and by at least 3%.
bool isQuicker(const BenchedRun& run, const BenchedRun& other) {
  const double noise = std::max(0.03, (run.spread.value_or(0) + other.spread.value_or(0)) / 2);
  return run.problem.empty() && other.problem.empty() && run.seconds * (1 + noise) < other.seconds;
}

/// For each family with several orders, judged by each input's first run at each width.
std::string onOrders(const BenchRun& bench) {
  std::string text;
  for (const BenchedRun& first : bench.runs) {
    if (&first != &*std::ranges::find(bench.runs, first.family, &BenchedRun::family)) continue;
    const BenchedRun* best = nullptr;
    bool several = false;
    for (const BenchedRun& run : bench.runs) {
      if (run.family != first.family || run.input == first.input || run.title() != first.title() ||
          run.threads != first.threads)
        continue;
      several = true;
      if (isQuicker(run, counterpartOf(bench, run)) &&
          (best == nullptr || bench.speedUp(run) > bench.speedUp(*best)))
        best = &run;
    }
    if (several && best == nullptr)
      text += formatted(" No other order of “{}” is clearly quicker.", first.input);
    if (best == nullptr) continue;
    text += formatted(" “{}” is {:.2f} times as quick as its first order", best->input,
                      bench.speedUp(*best).value_or(1));
    if (best->width) text += formatted(" at width {}", *best->width);
    const std::optional runs = bench.paysAfter(*best);
    text += runs ? ", which pays after " +
                       formatCount(static_cast<std::uint64_t>(*runs), "run.", "runs.")
                 : ".";
  }
  return text;
}

template <class T>
Datum datumOf(std::optional<T> number) {
  return number ? Datum(static_cast<double>(*number)) : Datum();
}

}  // namespace

std::string BenchedRun::title() const {
  return formatted("{}, {}, {}", onGpu ? "GPU" : "CPU", singlePrecision ? "FP32" : "FP64", variant);
}

std::optional<double> BenchRun::speedUp(const BenchedRun& run) const {
  const auto first = std::ranges::find_if(runs, [&](const BenchedRun& each) {
    return each.family == run.family && each.width == run.width;
  });
  if (first == runs.end() || first->seconds <= 0 || run.seconds <= 0) return std::nullopt;
  return first->seconds / run.seconds;
}

std::optional<double> BenchRun::paysAfter(const BenchedRun& run) const {
  const BenchedRun& before = counterpartOf(*this, run);
  if (!run.orderingSeconds || !isQuicker(run, before)) return std::nullopt;
  return std::ceil(*run.orderingSeconds / (before.seconds - run.seconds));
}

std::string BenchRun::verdict() const {
  const auto ran =
      static_cast<std::uint64_t>(std::ranges::count(runs, std::string(), &BenchedRun::problem));
  const std::uint64_t wrong = ran - std::ranges::count(runs, true, &BenchedRun::agrees);
  if (wrong > 0)
    return formatted("The results do not agree: {} of {} {} by more than rounding.", wrong, ran,
                     wrong == 1 ? "differs" : "differ");
  return (ran < 2
              ? "There is only one result."
              : formatted("All {} results agree, within the rounding of their precision.", ran)) +
         onOrders(*this);
}

Table BenchRun::table() const {
  using enum Column::Type;
  TableRows rows;
  for (const BenchedRun& run : runs) {
    const auto ifRan = [&](double number) { return run.problem.empty() ? Datum(number) : Datum(); };
    const KernelTotal* longest = longestKernel(run.profile);
    rows.push_back(
        {run.input, datumOf(run.width), run.onGpu ? "gpu" : "cpu",
         run.singlePrecision ? "f32" : "f64", run.variant, 1.0 * run.threads, ifRan(run.seconds),
         datumOf(run.spread), datumOf(speedUp(run)), datumOf(paysAfter(run)),
         ifRan(run.agrees ? 1 : 0), ifRan(run.difference), ifRan(run.prepareSeconds),
         longest != nullptr ? keyOf(ratesOf(*longest, run.profile).cause) : "", run.problem});
  }
  Table table = tableOf({{"input", "Input", Label},
                         {"width", "Width", Count},
                         {"device", "Device", Word},
                         {"precision", "Precision", Word},
                         {"variant", "Variant", Word},
                         {"threads", "Threads", Count},
                         {"seconds", "Time", Seconds},
                         {.key = "spread",
                          .heading = "Spread",
                          .type = Share,
                          .help = "The range of the middle half of the times, over the median"},
                         {.key = "speed_up",
                          .heading = "Speed-up",
                          .help = "Over the first run of this data at this width, in any order"},
                         {.key = "pays_after",
                          .heading = "Pays after",
                          .type = Count,
                          .help = "The runs that save the time of permuting"},
                         {"agrees", "Agrees", Truth},
                         {"difference", "Difference", Real},
                         {"prepare", "Preparing", Seconds},
                         {"cause", "Bound by", Word},
                         {"problem", "Problem", Label}},
                        std::move(rows));
  // People are spared the columns that are the same throughout.
  for (Column& column : table.columns) {
    const bool varies =
        std::ranges::any_of(std::views::iota(std::size_t{0}, table.rows),
                            [&](std::size_t row) { return column.at(row) != column.at(0); });
    if (!varies &&
        (column.type == Word || column.key == "threads" || column.key == "problem" ||
         column.key == "pays_after") &&
        column.key != "cause")
      column.heading.clear();
  }
  table.caption = kernel + ". " + verdict();
  return table;
}

}  // namespace fibra
