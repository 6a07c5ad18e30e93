#include "fibra/decompose/cp/reseeding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"

namespace fibra {
namespace {

/// A split, a peak at an entry, and random columns.
constexpr std::size_t kMoves = 3;

/// The components, by how much the model would change if one were left out and the other weights
/// made up for it: w² / (H⁻¹)ᵣᵣ, with H their cosines. Rates are compared by their roots.
std::vector<std::size_t> byUsefulness(const CpModel& model, ColumnSize size) {
  const std::size_t rank = model.rank();
  Matrix cosines(rank, rank, 1);
  for (Matrix factor : model.factors) {
    if (size == ColumnSize::Sum) {
      for (double& value : factor.values()) value = std::sqrt(value);
    }
    multiplyElements(cosines, crossProduct(factor, factor));
  }
  for (std::size_t r = 0; r < rank; ++r) cosines(r, r) = 1 + 1e-9;
  const Matrix inverse = pseudoInverse(cosines, 0).matrix;
  std::vector<std::size_t> components(rank);
  std::iota(components.begin(), components.end(), 0);
  std::ranges::stable_sort(components, {}, [&](std::size_t r) {
    return std::pow(model.weights[r], size == ColumnSize::Sum ? 1 : 2) / inverse(r, r);
  });
  return components;
}

/// An entry, with a chance in proportion to the model's loss there.
std::array<Index, kMaxOrder> missedPosition(const CpModel& model, const SparseTensor& sample,
                                            double valueScale, const Method& method,
                                            Random& random) {
  std::array<Index, kMaxOrder> chosen{};
  double total = 0;
  for (std::size_t e = 0; e < sample.entryCount(); ++e) {
    const double residual = method.loss->residual(sample.values()[e] * valueScale,
                                                  model.valueAt(sample.position(e)), 1);
    const double loss =
        residual > 0 || method.hasFreeSigns() ? std::min(residual * residual, 1e300) : 0;
    total += loss;
    if (random.uniform() * total < loss) chosen = sample.position(e);
  }
  return chosen;
}

/// The component that gives most at a position, other than `moved`.
std::size_t strongestAt(const CpModel& model, std::span<const Index> position, std::size_t moved) {
  std::vector<double> terms = model.weights;
  for (std::size_t n = 0; n < model.order(); ++n)
    std::ranges::transform(terms, model.factors[n].row(position[n]), terms.begin(),
                           std::multiplies());
  for (double& term : terms) term = std::abs(term);
  terms[moved] = -1;
  return std::ranges::max_element(terms) - terms.begin();
}

void split(CpModel& model, std::size_t parent, std::size_t moved, Random& random) {
  model.weights[moved] = model.weights[parent] /= 2;
  for (Matrix& factor : model.factors) {
    for (std::size_t i = 0; i < factor.rows(); ++i) {
      const double shift = factor(i, parent) * (random.uniform() - 0.5);
      factor(i, moved) = factor(i, parent) + shift;
      factor(i, parent) -= shift;
    }
  }
}

/// Random columns, of which a share `peak` lies at the position.
void plant(CpModel& model, std::size_t moved, std::span<const Index> position, double peak,
           const CpOptions& options, Random& random) {
  const Method& method = findMethod(options.method);
  for (std::size_t n = 0; n < model.order(); ++n) {
    Matrix& factor = model.factors[n];
    const auto rows = static_cast<double>(factor.rows());
    const double spread =
        (1 - peak) * (method.columnSize == ColumnSize::Sum ? 2 / rows : std::sqrt(3 / rows));
    for (std::size_t i = 0; i < factor.rows(); ++i)
      factor(i, moved) =
          spread * (method.hasFreeSigns() ? 2 * random.uniform() - 1 : random.uniform());
    factor(position[n], moved) += peak;
  }
}

}  // namespace

void reseed(CpModel& stored, const SparseTensor& sample, double valueScale,
            const CpOptions& options, std::size_t failures, Random& random) {
  const Method& method = findMethod(options.method);
  for (Matrix& factor : stored.factors)
    std::ranges::transform(stored.weights, normalizeColumns(factor, method.columnSize),
                           stored.weights.begin(), std::multiplies());
  const std::vector<std::size_t> components = byUsefulness(stored, method.columnSize);
  const std::size_t moved =
      components[failures / kMoves % std::min<std::size_t>(components.size() - 1, 3)];

  const auto position = missedPosition(stored, sample, valueScale, method, random);
  const std::size_t move = failures % kMoves;
  if (move == 0) {
    split(stored, strongestAt(stored, position, moved), moved, random);
  } else {
    plant(stored, moved, position, move == 1 ? 0.6 : 0, options, random);
    stored.weights[moved] =
        std::max(stored.weights[components[1]] / 4, 1e-4 * std::ranges::max(stored.weights));
  }
}

}  // namespace fibra
