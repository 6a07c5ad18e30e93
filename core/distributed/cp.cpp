#include "fibra/distributed/cp.hpp"

#include <algorithm>

#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/cp/solver.hpp"
#include "fibra/distributed/cp_share.hpp"

namespace fibra::distributed {
namespace {

enum class Call { SetFactor, Factor, Gram, Scale, Mttkrp, Update, End };

struct Order {
  Call call = Call::End;
  std::size_t mode = 0;
};

/// On the root, each call is first announced to the other processes, which make it in `serve`.
class SpanningWorkspace final : public CpWorkspace {
 public:
  /// All call it. The root's setup counts.
  SpanningWorkspace(const Team& team, Ledger& ledger, CpShare& share, const Backend& backend,
                    CpSetup setup)
      : team_(team), ledger_(ledger), share_(share) {
    team.broadcast(bytesOf(setup));
    rank_ = setup.rank;
    share.prepare(backend, setup);
    ledger.beginComputing();
  }

  MemoryPlan plan() const override { return share_.plan(); }

  void setFactor(std::size_t mode, Matrix factor) override {
    announce({Call::SetFactor, mode});
    share_.setFactor(mode, factor);
  }
  Matrix factor(std::size_t mode) override {
    announce({Call::Factor, mode});
    return share_.factor(mode);
  }
  Matrix gram(std::size_t mode) override {
    announce({Call::Gram, mode});
    return share_.gram(mode);
  }
  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    announce({Call::Scale, mode});
    share_.scaleColumns(mode, fromRoot(scales, 1).values());
  }
  Matrix mttkrp(std::size_t mode) override {
    announce({Call::Mttkrp, mode});
    return share_.mttkrp(mode);
  }
  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform) override {
    announce({Call::Update, mode});
    return share_.updateFactor(mode, fromRoot(transform.values(), rank_));
  }

  void serve() {
    for (Order order = await(); order.call != Call::End; order = await()) {
      if (order.call == Call::SetFactor) setFactor(order.mode, {});
      if (order.call == Call::Factor) factor(order.mode);
      if (order.call == Call::Gram) gram(order.mode);
      if (order.call == Call::Scale) scaleColumns(order.mode, {});
      if (order.call == Call::Mttkrp) mttkrp(order.mode);
      if (order.call == Call::Update) updateFactor(order.mode, {});
    }
  }

 private:
  void announce(Order order) const {
    if (team_.isRoot()) team_.broadcast(bytesOf(order));
  }

  Order await() {
    const Ledger::Scope scope(ledger_, Step::Wait);
    Order order;
    team_.broadcast(bytesOf(order));
    return order;
  }

  Matrix fromRoot(std::span<const double> values, std::size_t rows) const {
    Matrix matrix(rows, rank_);
    std::ranges::copy(values, matrix.values().begin());
    team_.broadcast(std::as_writable_bytes(matrix.values()));
    return matrix;
  }

  const Team& team_;
  Ledger& ledger_;
  CpShare& share_;
  std::size_t rank_ = 0;
};

/// All processes as one device, whose tensor is the one that they hold in shares.
class SpanningBackend final : public Backend {
 public:
  SpanningBackend(const Team& team, Ledger& ledger, CpShare& share, const Backend& local)
      : team_(team), ledger_(ledger), share_(share), local_(local) {}

  DeviceKind kind() const override { return local_.kind(); }
  std::string description() const override { return local_.description(); }
  MemoryPlan planCp(const Shape& shape, std::uint64_t entries,
                    const CpSetup& setup) const override {
    return local_.planCp(shape, entries / team_.size() + 1, setup);
  }
  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr /*tensor*/, const CpSetup& setup,
                                         const Job& /*job*/) const override {
    return std::make_unique<SpanningWorkspace>(team_, ledger_, share_, local_, setup);
  }

 private:
  const Team& team_;
  Ledger& ledger_;
  CpShare& share_;
  const Backend& local_;
};

/// The solver asks a tensor only for its modes and its norm, and the workspace for all else.
TensorPtr standIn(const Modes& modes, double norm) {
  Coordinates entry(modes.size());
  entry.add(Shape(modes.size(), 0), norm);
  return std::make_shared<const SparseTensor>(modes, std::move(entry));
}

}  // namespace

CpRecord fitCp(const Team& team, const Backend& backend, const Source& source, const Modes& modes,
               const CpOptions& options, const Job& job) {
  if (team.isRoot()) checkStart(modes, options);
  Ledger ledger(team);
  job.report({.activity = "Reading the shares"});
  CpShare share(team, ledger, source);

  CpResult result;
  std::uint64_t iterations = 0;
  if (team.isRoot()) {
    CpOptions counting = options;
    counting.onIteration = [&](std::size_t start, std::span<const double> fits) {
      ++iterations;
      if (options.onIteration) options.onIteration(start, fits);
    };
    const SpanningBackend all(team, ledger, share, backend);
    result = CpSolver(all, standIn(modes, share.norm()), counting, job).fit(options.rank, job);
    if (options.initial) warnOfLabels(modes, options.initial->modes, result.warnings);
    Order end;
    team.broadcast(bytesOf(end));
  } else {
    SpanningWorkspace(team, ledger, share, backend, {}).serve();
  }
  ledger.endComputing();

  Record record = ledger.close(backend.description());
  record.run.gridRows = team.size();
  // A row that is used and not owned comes at each start, and goes and comes in each iteration.
  for (std::size_t n = 0; n < source.shape.size(); ++n) {
    record.run.predictedBytes += share.foreignRows(n) * options.rank * sizeof(double) *
                                 (result.run.startFits.size() + 2 * iterations);
  }
  result.run.prepareSeconds = record.prepareSeconds;
  return {std::move(record), std::move(result)};
}

}  // namespace fibra::distributed
