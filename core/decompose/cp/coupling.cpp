#include "fibra/decompose/cp/coupling.hpp"

#include <cmath>

#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/constraints.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {

Coupling::Coupling(const CoupledData& data, const CpProblem& problem, const Job& job)
    : data_(data), shared_(data.shared), shape_(data.tensor->shape()) {
  TensorPtr tensor = data.tensor;
  // A last mode of one index holds the weights of a data set that shares all its own.
  if (std::ranges::count(shared_, std::optional<std::size_t>()) == 0) {
    Coordinates entries = entriesWhere(*tensor, [](std::size_t /*e*/) { return true; });
    entries.indices.emplace_back(entries.values.size(), 0);
    shape_.push_back(1);
    shared_.emplace_back();
    tensor = std::make_shared<const SparseTensor>(unlabelledModes(shape_), std::move(entries), job);
  }
  const Statistics statistics = statisticsOf(tensor->values());
  checkCpData(shape_, statistics);
  squares_ = data.weight * static_cast<double>(statistics.entries);
  scale_ = std::sqrt(squares_) / statistics.norm;
  nonNegative_ = findMethod(problem.options.method).nonNegative &&
                 problem.options.nonNegativeModes.empty() && statistics.minimum >= 0;
  errors_ = std::make_unique<SquaredErrors>(problem.backend, tensor, data.tensor->absentUnknown(),
                                            problem.setup(scale_), job);
  own_.resize(shape_.size());
}

std::vector<const Matrix*> Coupling::factorsWith(const std::vector<Matrix>& shared) const {
  std::vector<const Matrix*> factors(own_.size());
  for (std::size_t k = 0; k < factors.size(); ++k)
    factors[k] = shared_[k] ? &shared[shared_[k].value()] : &own_[k];
  return factors;
}

void Coupling::follow(const std::vector<Matrix>& shared, bool afresh) {
  const std::size_t rank = shared[0].columns();
  const std::vector<double> noRidge(rank);
  for (std::size_t k = 0; afresh && k < own_.size(); ++k) {
    if (!shared_[k]) own_[k] = randomMatrix(shape_[k], rank, k + 1, 0.1);
  }
  const bool direct =
      !nonNegative_ && std::ranges::count(shared_, std::optional<std::size_t>()) == 1;
  for (int sweep = 0; sweep < (afresh && !direct ? 30 : 1); ++sweep) {
    for (std::size_t k = 0; k < own_.size(); ++k) {
      if (shared_[k]) continue;
      const RowEquations equations = errors_->of(k, factorsWith(shared));
      if (nonNegative_) {
        descendColumns(own_[k], equations, noRidge, [](ColumnProblem& problem, std::size_t /*r*/) {
          problem.nonNegative = true;
        });
      } else {
        equations.solve(own_[k], noRidge);
      }
      misfit_ = std::max(squares_ + equations.misfit(own_[k]), 0.0);
    }
  }
}

void Coupling::addTo(RowEquations& equations, const std::vector<Matrix>& shared, std::size_t mode) {
  for (std::size_t k = 0; k < shared_.size(); ++k) {
    if (shared_[k] == mode) equations.add(errors_->of(k, factorsWith(shared)));
  }
}

CpModel Coupling::modelBeside(const CpModel& finished) {
  follow(finished.factors, true);
  CpModel model{data_.tensor->modes(), std::vector(finished.rank(), 1 / scale_), {}};
  for (std::size_t k = 0; k < own_.size(); ++k) {
    Matrix factor = *factorsWith(finished.factors)[k];
    // That last mode has a sign too.
    const std::vector<double> sizes =
        k == data_.shared.size() ? std::vector(factor.values().begin(), factor.values().end())
        : shared_[k]             ? std::vector(model.rank(), 1.0)
                                 : normalizeColumns(factor, ColumnSize::Norm);
    std::ranges::transform(model.weights, sizes, model.weights.begin(), std::multiplies());
    if (k < data_.shared.size()) model.factors.push_back(std::move(factor));
  }
  return model;
}

}  // namespace fibra
