#include "fibra/decompose/empty_slices.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/zeros.hpp"
#include "fibra/tensor/occupancy.hpp"

namespace fibra {
namespace {

constexpr std::uint64_t kFewSlices = 4096;
constexpr std::uint64_t kMostZeroBytes = std::uint64_t{4} << 30;

/// Most slices must go, and their rows must hold as many numbers as the tensor has entries.
bool pays(std::uint64_t length, std::uint64_t kept, std::uint64_t entries, Index rank) {
  return length >= kept + std::max(kept, kFewSlices) && (length - kept) * rank >= entries;
}

/// The indices with entries, and the lowest others where those are fewer than `least`.
std::vector<Index> keptIndices(const SparseTensor& tensor, std::size_t mode, Index least) {
  std::vector<Index> kept = usedIndices(tensor, mode);
  const std::ptrdiff_t used = std::ssize(kept);
  for (Index index = 0; kept.size() < least; ++index) {
    if (!std::binary_search(kept.begin(), kept.begin() + used, index)) kept.push_back(index);
  }
  std::inplace_merge(kept.begin(), kept.begin() + used, kept.end());
  return kept;
}

}  // namespace

Shape plannedShape(const Shape& shape, std::uint64_t entries, const Shape& ranks) {
  Shape planned = shape;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const std::uint64_t kept = std::max<std::uint64_t>(entries, ranks[n]);
    if (!pays(shape[n], kept, entries, ranks[n])) continue;
    planned[n] = static_cast<Index>(kept);
    const std::uint64_t bytes = saturatedProduct((shape[n] - kept) * sizeof(double), ranks[n]);
    if (bytes <= kMostZeroBytes) continue;
    throw MostlyEmpty(formatted(
        "Mode {} has {} slices for {}, so the model would hold {} of zeros. Drop the empty slices "
        "first (prepare drop-empty).",
        n + 1, formatCount(shape[n]), formatCount(entries, "entry", "entries"),
        formatBytes(bytes)));
  }
  return planned;
}

OccupiedSlices::OccupiedSlices(TensorPtr tensor, const Shape& ranks, const Job& job)
    : shape_(tensor->shape()), tensor_(std::move(tensor)), kept_(shape_.size()) {
  if (ranks.empty() || tensor_->isFull()) return;
  const StopScope stoppable(job.stop);
  const std::size_t count = tensor_->entryCount();
  plannedShape(shape_, count, ranks);
  Modes modes = tensor_->modes();
  for (std::size_t n = 0; n < shape_.size(); ++n) {
    if (!pays(shape_[n], ranks[n], count, ranks[n])) continue;
    std::vector<Index> kept = keptIndices(*tensor_, n, ranks[n]);
    if (!pays(shape_[n], kept.size(), count, ranks[n])) continue;
    modes[n] = {static_cast<Index>(kept.size()), modes[n].name};
    kept_[n] = std::move(kept);
  }
  if (shapeOf(modes) == shape_) return;

  Coordinates entries(modes.size());
  entries.values.assign(tensor_->values().begin(), tensor_->values().end());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    Buffer<Index>& indices = entries.indices[n];
    indices.assign(tensor_->indices(n).begin(), tensor_->indices(n).end());
    parallelBlocks(kept_[n].empty() ? 0 : count, 1 << 14, [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e)
        indices[e] = std::ranges::lower_bound(kept_[n], indices[e]) - kept_[n].begin();
    });
  }
  tensor_ = withAbsentUnknown(
      std::make_shared<const SparseTensor>(std::move(modes), std::move(entries), job),
      tensor_->absentUnknown());
}

void OccupiedSlices::restore(std::vector<Matrix>& factors) const {
  for (std::size_t n = 0; n < factors.size(); ++n) {
    if (kept_[n].empty()) continue;
    const std::size_t rank = factors[n].columns();
    Matrix whole = Matrix::holding(shape_[n], rank, untouchedZeros(shape_[n] * rank));
    for (std::size_t i = 0; i < kept_[n].size(); ++i)
      std::ranges::copy(factors[n].row(i), whole.row(kept_[n][i]).begin());
    factors[n] = std::move(whole);
  }
}

}  // namespace fibra
