#include "fibra/decompose/diagnostics/core_consistency.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {
namespace {

/// The sorted entries are the leaves of a tree with a level for each mode.
class EntryTree {
 public:
  explicit EntryTree(const SparseTensor& tensor) : order_(tensor.order()) {
    for (std::size_t n = 0; n < order_; ++n) indices_[n] = tensor.indices(n).data();
  }

  Index index(std::size_t mode, std::size_t e) const { return indices_[mode][e]; }
  /// The first mode in which entry e differs from the next.
  std::size_t parting(std::size_t e) const {
    std::size_t n = 0;
    while (n + 1 < order_ && indices_[n][e] == indices_[n][e + 1]) ++n;
    return n;
  }

 private:
  std::size_t order_;
  std::array<const Index*, kMaxCpOrder> indices_{};
};

double workOf(const SparseTensor& tensor, std::size_t rank) {
  const EntryTree tree(tensor);
  std::array<double, kMaxCpOrder> partings{1};
  for (std::size_t e = 0; e + 1 < tensor.entryCount(); ++e) ++partings[tree.parting(e)];
  double work = 0;
  double nodes = 0;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    nodes += partings[n];
    work += nodes * std::pow(rank, tensor.order() - n);
  }
  return work;
}

/// Σ over some entries of `valueOf(e)` times the outer product of its factor rows. Each node of
/// the tree sums its children first, so the work falls mostly on few nodes.
std::vector<double> projectEntries(const SparseTensor& tensor, const CpModel& model,
                                   std::size_t begin, std::size_t end,
                                   const std::function<double(std::size_t)>& valueOf,
                                   const Job& job) {
  const EntryTree tree(tensor);
  const std::size_t order = tensor.order();
  std::vector<std::vector<double>> sums(order + 1, {0});
  for (std::size_t n = order; n-- > 0;) sums[n].assign(sums[n + 1].size() * model.rank(), 0);
  for (std::size_t e = begin; e < end; ++e) {
    sums[order][0] = valueOf(e);
    const std::size_t parting = e + 1 < end ? tree.parting(e) : 0;
    if (parting + 2 < order) job.throwIfStopped();
    for (std::size_t n = order; n-- > parting;) {
      std::vector<double>& child = sums[n + 1];
      double* to = sums[n].data();
      for (const double loading : model.factors[n].row(tree.index(n, e))) {
        for (const double value : child) *to++ += loading * value;
      }
      std::ranges::fill(child, 0);
    }
  }
  return std::move(sums[0]);
}

/// Takes the model, projected on its own factors, from the core.
void subtractModel(std::span<double> core, const CpModel& model, std::span<const Matrix> grams) {
  for (std::size_t r = 0; r < model.rank(); ++r) {
    std::vector<double> term{model.weights[r]};
    for (const Matrix& gram : grams) {
      std::vector<double> longer;
      for (const double value : term) {
        for (const double cosine : gram.row(r)) longer.push_back(value * cosine);
      }
      term = std::move(longer);
    }
    std::ranges::transform(core, term, core.begin(), std::minus());
  }
}

}  // namespace

std::optional<double> coreConsistency(const SparseTensor& tensor, const CpModel& model,
                                      bool absentUnknown, double mostWork, const Job& job) {
  const std::size_t order = tensor.order();
  const std::size_t rank = model.rank();
  const Shape ranks(order, rank);
  const std::uint64_t cells = cellsOf(ranks);
  if (order < 3 || cells > kMaxCoreCells || std::ranges::count(model.weights, 0.0) > 0 ||
      (absentUnknown && density(tensor.shape(), tensor.entryCount()) < 0.5)) {
    return std::nullopt;
  }
  const double work = workOf(tensor, rank);
  if (work > mostWork) return std::nullopt;
  const TraceScope scope(
      job.trace, {.name = "Core consistency", .flops = static_cast<std::uint64_t>(2 * work)});

  CpModel unit = model;
  normalize(unit);
  const double scale = unitScale(unit.weights.front());
  for (double& weight : unit.weights) weight *= scale;
  const auto valueOf = [&](std::size_t e) {
    return tensor.values()[e] * scale - (absentUnknown ? unit.valueAt(tensor.position(e)) : 0);
  };

  // G − I = (X − M) ×_n A_nᵀ ×_n (A_nᵀ A_n)⁺
  const std::size_t entries = tensor.entryCount();
  std::vector<std::vector<double>> parts(std::clamp<std::size_t>(kMaxCoreCells / cells, 2, 16));
  parallelFor(parts.size(), [&](std::size_t k) {
    parts[k] = projectEntries(tensor, unit, entries * k / parts.size(),
                              entries * (k + 1) / parts.size(), valueOf, job);
  });
  std::vector<double>& core = parts[0];
  for (std::size_t k = 1; k < parts.size(); ++k)
    std::ranges::transform(core, parts[k], core.begin(), std::plus());
  std::vector<Matrix> grams(order);
  for (std::size_t n = 0; n < order; ++n) grams[n] = crossProduct(unit.factors[n], unit.factors[n]);
  if (!absentUnknown) subtractModel(core, unit, grams);
  for (std::size_t n = 0; n < order; ++n)
    foldInto(core, ranks, n,
             product(unfolded(core, ranks, n), pseudoInverse(grams[n], 1e-12).matrix));
  for (std::size_t k = 0; k < cells; ++k) core[k] /= unit.weights[k / (cells / rank)];

  const double distance = statisticsOf(core).norm;
  const double consistency = 100 * (1 - distance * distance / static_cast<double>(rank));
  return std::isfinite(consistency) ? std::optional(consistency) : std::nullopt;
}

}  // namespace fibra
