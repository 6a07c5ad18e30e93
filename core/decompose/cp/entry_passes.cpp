#include "fibra/decompose/cp/entry_passes.hpp"

#include "fibra/base/system.hpp"
#include "fibra/base/trace.hpp"

namespace fibra {
namespace {

std::size_t exchanged(std::size_t k, std::size_t mode) { return k == 0 ? mode : k == mode ? 0 : k; }

}  // namespace

EntryPasses::EntryPasses(const Backend& backend, const TensorPtr& tensor, Precision precision,
                         const Job& job)
    : backend_(backend),
      precision_(precision),
      trace_(job.trace),
      copies_{withAbsentUnknown(tensor, false)} {
  const TraceScope scope(trace_, {.name = "Sort a copy for each mode"});
  for (std::size_t mode = 1; mode < tensor->order(); ++mode) {
    Shape shape = tensor->shape();
    std::swap(shape[0], shape[mode]);
    Coordinates entries(shape.size());
    entries.values.assign(tensor->values().begin(), tensor->values().end());
    for (std::size_t k = 0; k < shape.size(); ++k) {
      const std::span indices = tensor->indices(exchanged(k, mode));
      entries.indices[k].assign(indices.begin(), indices.end());
    }
    copies_.push_back(
        std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries), job));
  }
}

void EntryPasses::modelAt(std::size_t mode, std::span<const Matrix> factors, std::size_t first,
                          std::span<double> out) const {
  const std::size_t order = factors.size();
  const std::size_t rank = factors[0].columns();
  std::array<const Index*, kMaxCpOrder> indices{};
  std::array<const double*, kMaxCpOrder> tables{};
  std::array<const double*, kMaxCpOrder> rows{};
  for (std::size_t k = 0; k < order; ++k) {
    indices[k] = copies_[mode]->indices(k).data() + first;
    tables[k] = factors[exchanged(k, mode)].values().data();
  }
  for (std::size_t e = 0; e < out.size(); ++e) {
    for (std::size_t k = 0; k < order; ++k) rows[k] = tables[k] + indices[k][e] * rank;
    out[e] = sumOfProducts({rows.data(), order}, rank);
  }
}

Matrix EntryPasses::mttkrp(std::size_t mode, Buffer<double> own,
                           std::span<const Matrix> factors) const {
  std::vector<DenseView> views(factors.size());
  for (std::size_t k = 0; k < views.size(); ++k) views[k] = factors[exchanged(k, mode)].view();
  Matrix result = Matrix::uninitialized(copies_[mode]->length(0), views[1].columns);
  views[0] = result.view();
  backend_.mttkrp(std::make_shared<const SparseTensor>(copies_[mode]->withValues(std::move(own))),
                  0, views, result.values(), {precision_}, {.trace = trace_});
  return result;
}

MemoryPlan EntryPasses::plan() const {
  const std::uint64_t order = copies_.size();
  return {copies_[0]->entryCount() *
              (order * (order * sizeof(Index) + sizeof(double)) + 2 * sizeof(double)),
          availableMemory(), false, "a sorted copy for each mode"};
}

}  // namespace fibra
