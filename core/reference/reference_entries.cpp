#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/reference/factors.hpp"

namespace fibra::reference {
namespace {

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Gaussian elimination, which a positive definite matrix allows without pivoting.
void solveInto(std::span<double> u, Matrix g, std::vector<double> b) {
  for (std::size_t k = 0; k < b.size(); ++k) {
    for (std::size_t r = k + 1; r < b.size(); ++r) {
      const double multiple = g(r, k) / g(k, k);
      for (std::size_t s = k; s < b.size(); ++s) g(r, s) -= multiple * g(k, s);
      b[r] -= multiple * b[k];
    }
  }
  for (std::size_t r = b.size(); r-- > 0;)
    u[r] = (b[r] - dot(g.row(r).subspan(r + 1), u.subspan(r + 1))) / g(r, r);
}

class PlainEntryWorkspace final : public Factors<EntryWorkspace> {
 public:
  PlainEntryWorkspace(const TensorPtr& data, EntryUse use, const CpSetup& setup,
                      const MemoryPlan& plan)
      : Factors(data, setup, plan), use_(use), lastPhi_(data->order()) {}

  void setFactor(std::size_t mode, Matrix factor) override {
    Factors::setFactor(mode, factor);
    lastPhi_[mode] = Matrix(factor.rows(), rank());
  }

  EntrySums entrySums(std::span<const double> weights, double floor) override {
    EntrySums sums;
    for (std::size_t e = 0; e < tensor().entryCount(); ++e) {
      const double model = dot(weights, rowProduct(e, tensor().order()));
      sums.valueTimesModel += value(e) * model;
      sums.squaredResidual += (value(e) - model) * (value(e) - model);
      if (use_ == EntryUse::Poisson)
        sums.valueTimesLog += value(e) * std::log(std::max(model, floor));
    }
    return sums;
  }

  PoissonUpdate updatePoisson(std::size_t mode, const PoissonStep& step) override {
    const std::span b = stored(mode).values();
    for (std::size_t k = 0; k < b.size(); ++k) {
      if (lastPhi_[mode].values()[k] > 1 && b[k] < step.stuckBelow) b[k] += step.lift;
    }
    scaleColumns(mode, step.weights);

    PoissonUpdate update{std::vector<double>(rank())};
    for (; update.updates < step.innerIterations; ++update.updates) {
      lastPhi_[mode] = phiOf(mode, step.floor);
      const std::span phi = lastPhi_[mode].values();
      update.violation = 0;
      for (std::size_t k = 0; k < b.size(); ++k) {
        update.violation =
            std::max(update.violation, std::abs(std::min(b[k] / valueScale(), 1 - phi[k])));
      }
      if (update.violation < step.tolerance) break;
      for (std::size_t k = 0; k < b.size(); ++k) b[k] *= phi[k];
    }

    for (std::size_t k = 0; k < b.size(); ++k) update.weights[k % rank()] += b[k];
    for (std::size_t k = 0; k < b.size(); ++k) {
      if (update.weights[k % rank()] > 0) b[k] /= update.weights[k % rank()];
    }
    return update;
  }

  void solveRows(std::size_t mode, const RowSolve& solve) override {
    std::vector<std::vector<std::size_t>> rows(tensor().length(mode));
    for (std::size_t e = 0; e < tensor().entryCount(); ++e)
      rows[tensor().indices(mode)[e]].push_back(e);
    for (std::size_t i = 0; i < rows.size(); ++i)
      solveRow(mode, rows[i], solve, stored(mode).row(i));
  }

 private:
  Matrix phiOf(std::size_t mode, double floor) {
    Matrix phi(tensor().length(mode), rank());
    for (std::size_t e = 0; e < tensor().entryCount(); ++e) {
      const Index i = tensor().indices(mode)[e];
      const std::vector<double> others = rowProduct(e, mode);
      const double ratio = value(e) / std::max(dot(stored(mode).row(i), others), floor);
      for (std::size_t r = 0; r < rank(); ++r) phi(i, r) += ratio * others[r];
    }
    return phi;
  }

  void solveRow(std::size_t mode, std::span<const std::size_t> entries, const RowSolve& solve,
                std::span<double> u) const {
    Matrix g(rank(), rank());
    std::vector<double> b(rank());
    double trace = 0;
    for (const std::size_t e : entries) {
      const std::vector<double> others = rowProduct(e, mode);
      trace += dot(others, others);
      for (std::size_t r = 0; r < rank(); ++r) {
        b[r] += value(e) * others[r];
        for (std::size_t s = 0; s < rank(); ++s) g(r, s) += others[r] * others[s];
      }
    }
    for (std::size_t r = 0; r < rank(); ++r) g(r, r) += solve.ridge + solve.jitter * trace;
    if (trace == 0) {
      std::ranges::fill(u, 0);
    } else if (solve.nonNegativeSweeps == 0) {
      solveInto(u, g, b);
    } else {
      for (std::size_t k = 0; k < solve.nonNegativeSweeps * rank(); ++k) {
        const std::size_t r = k % rank();
        u[r] = std::max(0.0, u[r] + (b[r] - dot(g.row(r), u)) / g(r, r));
      }
    }
  }

  EntryUse use_;
  std::vector<Matrix> lastPhi_;
};

}  // namespace

std::unique_ptr<EntryWorkspace> makeEntryWorkspace(const TensorPtr& tensor, EntryUse use,
                                                   const CpSetup& setup, const MemoryPlan& plan) {
  return std::make_unique<PlainEntryWorkspace>(tensor, use, setup, plan);
}

}  // namespace fibra::reference
