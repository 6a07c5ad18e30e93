#include "fibra/compute/compare_methods.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/compute/compare_products.hpp"
#include "fibra/compute/self_test.hpp"
#include "fibra/compute/synthetic.hpp"

namespace fibra {
namespace {

/// Two workspaces that are given the same calls.
template <class Workspace>
struct Pair {
  std::unique_ptr<Workspace> candidate;
  std::unique_ptr<Workspace> trusted;
  double tolerance;

  void setFactor(std::size_t mode, const Matrix& factor) const {
    candidate->setFactor(mode, factor);
    trusted->setFactor(mode, factor);
  }

  void setRandomFactors(const SparseTensor& tensor, std::size_t rank, double low) const {
    for (std::size_t n = 0; n < tensor.order(); ++n)
      setFactor(n, randomMatrix(tensor.length(n), rank, n + 1, low));
  }

  void expect(const char* what, std::size_t mode, std::span<const double> actual,
              std::span<const double> expected) const {
    expectClose(what, mode, actual, expected, tolerance);
  }

  void expectFactor(const char* what, std::size_t mode) const {
    expect(what, mode, candidate->factor(mode).values(), trusted->factor(mode).values());
  }
};

/// The setup's rank, and then a lower one on the same prepared tensor.
template <class Workspace, class Compare>
MemoryPlan atTwoRanks(const Pair<Workspace>& pair, std::size_t rank, Compare compare) {
  compare(rank);
  if (const std::size_t lower = rank / 3; lower > 0) {
    pair.candidate->setRank(lower);
    pair.trusted->setRank(lower);
    compare(lower);
  }
  return pair.candidate->plan();
}

CpSetup exact(const CpSetup& setup) { return {.rank = setup.rank, .valueScale = setup.valueScale}; }

Pair<EntryWorkspace> entryPair(const Backend& candidate, const Backend& trusted,
                               const TensorPtr& tensor, EntryUse use, const CpSetup& setup) {
  // These steps feed on their own results, which magnifies rounding.
  return {candidate.prepareEntries(tensor, use, setup, {}),
          trusted.prepareEntries(tensor, use, exact(setup), {}),
          10 * productTolerance(setup.precision)};
}

std::vector<double> randomRow(std::size_t count, std::uint64_t seed, double low) {
  const Matrix row = randomMatrix(1, count, seed, low);
  return {row.values().begin(), row.values().end()};
}

void compareEntrySums(const Pair<EntryWorkspace>& pair, std::span<const double> weights,
                      double floor) {
  const auto sumsOf = [&](EntryWorkspace& workspace) {
    const EntrySums sums = workspace.entrySums(weights, floor);
    return std::array{sums.valueTimesModel, sums.squaredResidual, sums.valueTimesLog};
  };
  pair.expect("entries' sums", 0, sumsOf(*pair.candidate), sumsOf(*pair.trusted));
}

/// Returns the violation.
double comparePoissonStep(const Pair<EntryWorkspace>& pair, std::size_t mode, PoissonStep& step) {
  const PoissonUpdate actual = pair.candidate->updatePoisson(mode, step);
  const PoissonUpdate expected = pair.trusted->updatePoisson(mode, step);
  pair.expect("Poisson update's count", mode, std::array{1.0 * actual.updates},
              std::array{1.0 * expected.updates});
  pair.expect("Poisson update's violation", mode, std::array{actual.violation, 1.0},
              std::array{expected.violation, 1.0});
  pair.expect("Poisson update's weights", mode, actual.weights, expected.weights);
  pair.expectFactor("Poisson factor", mode);
  step.weights = expected.weights;
  return expected.violation;
}

}  // namespace

TensorPtr magnitudesOf(const SparseTensor& tensor) {
  Coordinates entries(tensor.order());
  entries.values.resize(tensor.entryCount());
  std::ranges::transform(tensor.values(), entries.values.begin(),
                         [](double value) { return std::abs(value); });
  for (std::size_t n = 0; !tensor.isFull() && n < tensor.order(); ++n)
    entries.indices[n].assign(tensor.indices(n).begin(), tensor.indices(n).end());
  return std::make_shared<const SparseTensor>(
      tensor.isFull() ? SparseTensor::full(tensor.modes(), std::move(entries.values))
                      : SparseTensor(tensor.modes(), std::move(entries)));
}

MemoryPlan compareNonNegative(const Backend& candidate, const Backend& trusted,
                              const TensorPtr& tensor, const CpSetup& setup) {
  const Pair<CpWorkspace> pair{candidate.prepareCp(tensor, setup, {}),
                               trusted.prepareCp(tensor, exact(setup), {}),
                               productTolerance(setup.precision)};
  return atTwoRanks(pair, setup.rank, [&](std::size_t rank) {
    pair.setRandomFactors(*tensor, rank, -0.5);
    for (std::size_t n = 0; n < tensor->order(); ++n) {
      NonNegativeStep step{randomRow(rank, 7, 0.5), randomRow(rank, 8, 0.5),
                           randomMatrix(rank, rank, 9 + n, -0.5), 1 + n % 3};
      for (double& value : step.coupling.values()) value /= static_cast<double>(rank);
      for (std::size_t r = 0; r < rank; ++r) step.coupling(r, r) = 0;
      const FactorUpdate actual = pair.candidate->updateNonNegative(n, step);
      const FactorUpdate expected = pair.trusted->updateNonNegative(n, step);
      pair.expectFactor("non-negative factor", n);
      pair.expect("non-negative update's Gram matrix", n, actual.gram.values(),
                  expected.gram.values());
      pair.expect("non-negative update's inner products", n, actual.innerProducts,
                  expected.innerProducts);
      // What a back end keeps from one call for the next must not outlive the changed factor.
      const std::size_t next = (n + 1) % tensor->order();
      pair.expect("MTTKRP after a non-negative update", next, pair.candidate->mttkrp(next).values(),
                  pair.trusted->mttkrp(next).values());
      pair.setFactor(n, randomMatrix(tensor->length(n), rank, 20 + n, -0.5));
    }
  });
}

MemoryPlan comparePoisson(const Backend& candidate, const Backend& trusted, const TensorPtr& tensor,
                          const CpSetup& setup) {
  const auto pair = entryPair(candidate, trusted, magnitudesOf(*tensor), EntryUse::Poisson, setup);
  return atTwoRanks(pair, setup.rank, [&](std::size_t rank) {
    const std::size_t last = tensor->order() - 1;
    PoissonStep step{randomRow(rank, 7, 0.5), 3, 0, 0.01, 1e-10, 1e-20};
    pair.setRandomFactors(*tensor, rank, 0.1);
    compareEntrySums(pair, step.weights, step.floor);
    pair.expect("Gram matrix", last, pair.candidate->gram(last).values(),
                pair.trusted->gram(last).values());
    for (std::size_t n = 0; n <= last; ++n) {
      // Rows of zeros meet the floor, and are lifted in the second turn.
      Matrix start = randomMatrix(tensor->length(n), rank, 30 + n, 0.1);
      for (std::size_t i = 1; i < start.rows(); i += 3) std::ranges::fill(start.row(i), 0);
      pair.setFactor(n, start);
      comparePoissonStep(pair, n, step);
      comparePoissonStep(pair, n, step);
      step.weights = randomRow(rank, 8 + n, 0.5);
      pair.setFactor(n, randomMatrix(tensor->length(n), rank, 40 + n, 0.1));
    }

    // A tolerance that is met at once, and then one that is met part of the way.
    const Matrix start = pair.trusted->factor(last);
    step.tolerance = INFINITY;
    PoissonStep once = step;
    const double first = comparePoissonStep(pair, last, once);
    step.tolerance = 0;
    pair.trusted->setFactor(last, start);
    const double third = pair.trusted->updatePoisson(last, step).violation;
    if (third < first / 2 && third > 100 * pair.tolerance) {
      step.tolerance = 1.1 * third;
      step.innerIterations = 6;
      pair.setFactor(last, start);
      comparePoissonStep(pair, last, step);
    }
  });
}

MemoryPlan compareRowSolves(const Backend& candidate, const Backend& trusted,
                            const TensorPtr& tensor, const CpSetup& setup) {
  const auto pair = entryPair(candidate, trusted, tensor, EntryUse::RowSolves, setup);
  return atTwoRanks(pair, setup.rank, [&](std::size_t rank) {
    pair.setRandomFactors(*tensor, rank, -0.5);
    const std::vector<double> scales = randomRow(rank, 7, 0.5);
    pair.candidate->scaleColumns(0, scales);
    pair.trusted->scaleColumns(0, scales);
    compareEntrySums(pair, scales, 0);
    for (std::size_t n = 0; n < tensor->order(); ++n) {
      // The ridge and the jitter bound the condition number, whatever a row's entries.
      for (const RowSolve& solve :
           {RowSolve{0.1, 1e-3, 2}, RowSolve{n % 2 == 0 ? 0.5 : 0, 0.01, 0}}) {
        pair.candidate->solveRows(n, solve);
        pair.trusted->solveRows(n, solve);
        pair.expectFactor(solve.nonNegativeSweeps > 0 ? "non-negative rows" : "solved rows", n);
      }
      pair.setFactor(n, randomMatrix(tensor->length(n), rank, 20 + n, -0.5));
    }
  });
}

MemoryPlan compareTucker(const Backend& candidate, const Backend& trusted, const TensorPtr& tensor,
                         const TuckerSetup& setup) {
  const Shape& ranks = setup.ranks;
  const Pair<TuckerWorkspace> pair{
      candidate.prepareTucker(tensor, setup, {}),
      trusted.prepareTucker(tensor, {.ranks = ranks, .valueScale = setup.valueScale}, {}),
      productTolerance(setup.precision)};
  const auto setRandom = [&](std::size_t n, std::uint64_t seed) {
    pair.setFactor(n, randomMatrix(tensor->length(n), ranks[n], seed + n, -0.5));
  };
  const auto compareProjection = [&](std::size_t n, std::uint64_t seed) {
    const Matrix directions = randomMatrix(cellsOf(ranks) / ranks[n], ranks[n], seed, -0.5);
    const Projection actual = pair.candidate->project(n, directions);
    const Projection expected = pair.trusted->project(n, directions);
    pair.expectFactor("projected factor", n);
    pair.expect("projection's Gram matrix", n, actual.gram.values(), expected.gram.values());
    pair.expect("projection's cross product", n, actual.cross.values(), expected.cross.values());
  };
  const auto compareTransform = [&](std::size_t n) {
    const Matrix transform = randomMatrix(ranks[n], ranks[n], 70, -0.5);
    pair.candidate->transformFactor(n, transform);
    pair.trusted->transformFactor(n, transform);
    pair.expectFactor("transformed factor", n);
  };
  for (std::size_t n = 0; n < ranks.size(); ++n) setRandom(n, 1);
  for (std::size_t n = 0; n < ranks.size(); ++n) {
    compareProjection(n, 50);
    compareProjection(n, 60);
    compareTransform(n);
    setRandom(n, 20);
  }
  // A kept Y must not outlive a change to another factor.
  compareTransform(0);
  compareProjection(ranks.size() - 1, 80);
  setRandom(0, 90);
  compareProjection(ranks.size() - 1, 80);
  return pair.candidate->plan();
}

}  // namespace fibra
