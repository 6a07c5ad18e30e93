#include "fibra/decompose/tucker/core_walk.hpp"

#include <algorithm>

#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

void addMultiple(double* sum, double scale, const double* values, std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) sum[k] += scale * values[k];
}

}  // namespace

CoreWalk::CoreWalk(const SparseTensor& tensor, std::span<const Matrix> factors, std::size_t apart)
    : levels_(factors.size()), at_(factors.size() - 1, kNoIndex) {
  for (std::size_t n = 0; n < factors.size(); ++n) {
    if (n == apart) continue;
    indices_.push_back(tensor.indices(n));
    factors_.push_back(&factors[n]);
  }
  std::size_t size = factors[apart].columns();
  for (std::size_t depth = factors_.size(); depth > 0; size *= factors_[--depth]->columns())
    levels_[depth].resize(size);
}

std::size_t CoreWalk::firstChange(std::size_t entry) const {
  std::size_t depth = 0;
  while (depth < at_.size() && indices_[depth][entry] == at_[depth]) ++depth;
  return depth;
}

void CoreWalk::moveTo(std::size_t entry, std::size_t first) {
  for (std::size_t depth = first; depth < at_.size(); ++depth) at_[depth] = indices_[depth][entry];
}

CoreContraction::CoreContraction(const SparseTensor& tensor, std::span<const Matrix> factors,
                                 std::size_t apart, std::span<const double> core)
    : CoreWalk(tensor, factors, apart), core_(core) {}

std::span<const double> CoreContraction::at(std::size_t entry) {
  const std::size_t first = firstChange(entry);
  moveTo(entry, first);
  for (std::size_t depth = first; depth + 1 < levels_.size(); ++depth) {
    const double* slice = depth == 0 ? core_.data() : levels_[depth].data();
    std::vector<double>& next = levels_[depth + 1];
    std::ranges::fill(next, 0);
    for (const double loading : row(depth)) {
      addMultiple(next.data(), loading, slice, next.size());
      slice += next.size();
    }
  }
  return levels_.back();
}

CoreExpansion::CoreExpansion(const SparseTensor& tensor, std::span<const Matrix> factors,
                             std::size_t apart)
    : CoreWalk(tensor, factors, apart) {
  levels_[0].resize(levels_[1].size() * factors[apart == 0 ? 1 : 0].columns());
}

void CoreExpansion::add(std::size_t entry, double scale, std::span<const double> row) {
  const std::size_t first = firstChange(entry);
  passUpTo(first);
  moveTo(entry, first);
  started_ = true;
  addMultiple(levels_.back().data(), scale, row.data(), row.size());
}

std::vector<double> CoreExpansion::takeSum() {
  passUpTo(0);
  return std::move(levels_[0]);
}

void CoreExpansion::passUpTo(std::size_t depth) {
  for (std::size_t level = levels_.size() - 1; started_ && level > depth; --level) {
    std::vector<double>& sums = levels_[level];
    double* slice = levels_[level - 1].data();
    for (const double loading : row(level - 1)) {
      addMultiple(slice, loading, sums.data(), sums.size());
      slice += sums.size();
    }
    std::ranges::fill(sums, 0);
  }
}

}  // namespace fibra
