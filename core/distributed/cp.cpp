#include "fibra/distributed/cp.hpp"

#include <algorithm>

#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/cp/solver.hpp"
#include "fibra/distributed/cp_share.hpp"

namespace fibra::distributed {
namespace {

enum class Call { SetFactor, Factor, Gram, Scale, Mttkrp, Update, Copy, Advance, Retreat, End };

struct Order {
  Call call = Call::End;
  std::size_t mode = 0;
  Extrapolation how{};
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
  std::unique_ptr<Lookahead> lookahead() override {
    announce({Call::Copy});
    share_.copyFactors();
    return std::make_unique<SpanningLookahead>(*this);
  }

  void serve() {
    for (Order order = await(); order.call != Call::End; order = await()) {
      if (order.call == Call::SetFactor) setFactor(order.mode, {});
      if (order.call == Call::Factor) factor(order.mode);
      if (order.call == Call::Gram) gram(order.mode);
      if (order.call == Call::Scale) scaleColumns(order.mode, {});
      if (order.call == Call::Mttkrp) mttkrp(order.mode);
      if (order.call == Call::Update) updateFactor(order.mode, {});
      if (order.call == Call::Copy) lookahead();
      if (order.call == Call::Advance) SpanningLookahead(*this).advance(order.mode, order.how, {});
      if (order.call == Call::Retreat) SpanningLookahead(*this).retreat(order.mode);
    }
  }

 private:
  class SpanningLookahead final : public Lookahead {
   public:
    explicit SpanningLookahead(SpanningWorkspace& all) : all_(all) {}

    void advance(std::size_t mode, const Extrapolation& how,
                 std::span<const double> scales) override {
      all_.announce({Call::Advance, mode, how});
      all_.share_.lookahead().advance(mode, how, all_.fromRoot(scales, 1).values());
    }
    void retreat(std::size_t mode) override {
      all_.announce({Call::Retreat, mode});
      all_.share_.lookahead().retreat(mode);
    }

   private:
    SpanningWorkspace& all_;
  };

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

}  // namespace

CpRecord fitCp(const Team& team, const Backend& backend, const Source& source, const Modes& modes,
               const CpOptions& options, const Job& job) {
  if (team.isRoot()) checkStart(modes, options);
  Ledger ledger(team);
  job.report({.activity = "Reading the shares"});
  CpShare share(team, ledger, source, !options.isPlain());

  CpResult result;
  if (team.isRoot()) {
    const SpanningBackend all(team, ledger, share, backend);
    result = CpSolver(all, share.takeSample(modes), share.statistics(), options, job)
                 .fit(options.rank, job);
    if (options.initial) warnOfLabels(modes, options.initial->modes, result.warnings);
    Order end;
    team.broadcast(bytesOf(end));
  } else {
    SpanningWorkspace(team, ledger, share, backend, {}).serve();
  }
  ledger.endComputing();

  Record record = ledger.close(backend.description());
  record.run.gridRows = team.size();
  record.run.predictedBytes = share.predictedBytes();
  result.run.prepareSeconds = record.prepareSeconds;
  return {std::move(record), std::move(result)};
}

}  // namespace fibra::distributed
