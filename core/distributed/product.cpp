#include "fibra/distributed/product.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/distributed/cost_model.hpp"
#include "fibra/distributed/local_product.hpp"
#include "fibra/distributed/task_queue.hpp"

namespace fibra::distributed {
namespace {

/// Rows of each tile that are multiplied on trial: to rank the methods, and to size the partial
/// products of one that sends them.
constexpr std::size_t kRankingSamples = 4;
constexpr std::size_t kSizingSamples = 256;

struct Plan {
  Method method;
  std::string reason;
};

Plan planFor(const Team& team, const Dealt& dealt, const Backend& backend,
             const ProductOptions& options) {
  const std::vector<Method> methods =
      candidates(team.size(), options.gridRows, options.schedule, options.wholeTiles);
  if (methods.size() == 1) return {methods[0], ""};
  Rates rates = assumedRates(backend.kind() == DeviceKind::Gpu, availableThreads(),
                             team.sizeOnHost() == team.size());
  team.broadcast(bytesOf(rates));

  std::vector<double> seconds;
  Tiling tiling;
  Census census;
  for (const Method& method : methods) {
    Tiling next = dealt.weights.tiling(team.size(), method.gridRows, steals(method.schedule));
    if (next.rows != tiling.rows || next.columns != tiling.columns)
      census = takeCensus(dealt.innerPanel, next, kRankingSamples);
    tiling = std::move(next);
    Forecast forecast(team.size(), method, rates);
    forecast.add(tiling, census);
    team.sum(forecast.sums());
    seconds.push_back(forecast.seconds());
  }
  // Rounding must not decide a tie, nor divide the processes.
  team.broadcast(std::as_writable_bytes(std::span(seconds)));
  const auto [least, most] = std::ranges::minmax(seconds);
  const Method& best =
      methods[std::ranges::find_if(seconds, [=](double each) { return each <= 1.001 * least; }) -
              seconds.begin()];
  const bool onlyGrid =
      std::ranges::count(methods, best.schedule, &Method::schedule) == std::ssize(methods);
  return {best, formatted("The cost model picked {}a grid of {} × {}. Of {} ways it expects "
                          "this to take {}, and the slowest {}.",
                          onlyGrid ? "" : formatted("{} on ", keyOf(best.schedule)), best.gridRows,
                          team.size() / best.gridRows, methods.size(), formatDuration(least),
                          formatDuration(most))};
}

/// Who steals what cannot be foretold, so with stealing the model is told who computed what.
std::uint64_t predictedBytes(const Team& team, const Tiling& tiling, const Census& census,
                             const Method& method, std::vector<Task> computed) {
  double bytes = 0;
  if (steals(method.schedule)) {
    std::ranges::sort(computed, {}, &Task::k);
    Counts outgoing(team.size());
    for (const Task& task : computed) ++outgoing[task.k];
    const Counts incoming = team.exchange(outgoing);
    std::vector<Task> ofStage(census.products.size());
    team.exchange(computed.data(), outgoing, ofStage.data(), incoming, sizeof(Task));
    const Task* task = ofStage.data();
    for (int process = 0; process < std::ssize(incoming); ++process) {
      for (std::uint64_t n = 0; n < incoming[process]; ++n)
        bytes += trafficOf(tiling, census, *task++, process, method).bytes;
    }
  } else {
    Forecast forecast(team.size(), method, assumedRates(false, 1, true));
    forecast.add(tiling, census);
    bytes = forecast.bytes();
  }
  team.sum(std::span(&bytes, 1));
  return static_cast<std::uint64_t>(std::round(bytes));
}

using Compute = std::function<void(const TilePair& tiles, double progress)>;

/// The gets for one product are under way while the one before it is computed.
void runOneSided(TileStore& store, const Method& method, const Compute& compute) {
  TaskQueue queue(store, method.schedule);
  std::array pairs{TilePair(store), TilePair(store)};
  const auto fetchInto = [&](TilePair& pair) {
    const std::optional<Task> task = queue.next();
    if (task) pair.fetch(*task, method.wholeTiles);
    return task.has_value();
  };
  bool more = fetchInto(pairs[0]);
  for (std::size_t turn = 0; more; ++turn) {
    {
      const Ledger::Scope scope(store.ledger(), Step::Wait);
      store.arena().finish();
    }
    const double progress = queue.progress();
    more = fetchInto(pairs[(turn + 1) % 2]);
    compute(pairs[turn % 2], progress);
  }
}

void runSumma(TileStore& store, const Team& gridRow, const Team& gridColumn,
              const Compute& compute) {
  const std::size_t innerPanels = store.team().size();
  TilePair pair(store);
  for (std::size_t k = 0; k < innerPanels; ++k) {
    const Task task{static_cast<std::size_t>(gridColumn.rank()),
                    static_cast<std::size_t>(gridRow.rank()), k};
    pair.broadcast(task, gridRow, gridColumn);
    if (!store.isEmpty(task))
      compute(pair, static_cast<double>(k + 1) / static_cast<double>(innerPanels));
  }
}

}  // namespace

ProductRecord multiply(const Team& team, const Backend& backend, const Factor& a, const Factor& b,
                       const ProductOptions& options, const Sink& sink, const Job& job) {
  Ledger ledger(team);
  job.report({.activity = "Reading the shares"});
  Dealt dealt = dealStages(team, ledger, a, b);

  ProductRecord done;
  std::optional<Ledger::Scope> planning(std::in_place, ledger, Step::Plan);
  const Plan plan = planFor(team, dealt, backend, options);
  const Method& method = plan.method;
  const Tiling& tiling = done.tiling =
      dealt.weights.tiling(team.size(), method.gridRows, steals(method.schedule));
  const Census census =
      takeCensus(dealt.innerPanel, tiling, keepsC(method.schedule) ? 1 : kSizingSamples);
  planning.reset();

  job.report({.activity = "Dealing out the tiles"});
  TileStore store(team, ledger, tiling, std::move(dealt.innerPanel), census, b,
                  backend.kind() == DeviceKind::Cpu ? options.setup.memoryLimit : std::nullopt);
  ResultTiles result(store, !keepsC(method.schedule));
  LocalProduct local(store, result, backend, options.setup, job);
  const Compute compute = [&](const TilePair& tiles, double progress) {
    local.run(tiles);
    done.computed.push_back(tiles.task());
    ledger.countProduct(tiling.homeOf(tiles.task(), method.schedule) != team.rank());
    result.poll();
    job.throwIfStopped();
    job.report({"Multiplying", progress});
  };
  const Team gridRow(team, static_cast<int>(team.rank() / tiling.gridColumns));
  const Team gridColumn(team, static_cast<int>(team.rank() % tiling.gridColumns));

  ledger.beginComputing();
  job.report({"Multiplying", 0});
  if (method.schedule == Schedule::Summa) {
    runSumma(store, gridRow, gridColumn, compute);
  } else {
    runOneSided(store, method, compute);
  }
  job.report({.activity = kWaitingForOthers});
  result.finish();
  ledger.endComputing();

  const std::uint64_t predicted = predictedBytes(team, tiling, census, method, done.computed);
  std::uint64_t streamed = local.streamed() ? 1 : 0;
  team.sum(std::span(&streamed, 1));
  done.streamed = streamed > 0;
  result.collect(sink, job);
  team.restUntilAllCame();
  done.record = ledger.close(backend.description());
  ClusterRun& run = done.record.run;
  run.gridRows = tiling.gridRows;
  run.gridColumns = tiling.gridColumns;
  run.schedule = keyOf(method.schedule);
  run.reason = plan.reason;
  run.predictedBytes = predicted;
  return done;
}

}  // namespace fibra::distributed
