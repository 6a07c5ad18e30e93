#pragma once

#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/compute/backend.hpp"

namespace fibra {

/// For losses that weigh each entry by the model's value there. The host finds those values, and
/// the back end sums over the entries.
class EntryPasses {
 public:
  EntryPasses(const Backend& backend, const TensorPtr& tensor, Precision precision, const Job& job);

  /// In the order of the mode's copy.
  std::span<const double> values(std::size_t mode) const { return copies_[mode]->values(); }

  /// Calls `visit(e, x, m)` for each entry of the mode's copy, on any threads, and sums what that
  /// returns.
  template <class Visit>
  double sumOver(std::size_t mode, std::span<const Matrix> factors, Visit visit) const {
    const std::span x = values(mode);
    std::vector<double> sums(x.size() / kBlock + 1);
    parallelBlocks(x.size(), kBlock, [&](std::size_t begin, std::size_t end) {
      std::array<double, kBlock> m;
      modelAt(mode, factors, begin, std::span(m).first(end - begin));
      double sum = 0;
      for (std::size_t e = begin; e < end; ++e) sum += visit(e, x[e], m[e - begin]);
      sums[begin / kBlock] = sum;
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  /// With `own` in place of the values of the mode's copy.
  Matrix mttkrp(std::size_t mode, Buffer<double> own, std::span<const Matrix> factors) const;

  MemoryPlan plan() const;

 private:
  static constexpr std::size_t kBlock = 2048;

  void modelAt(std::size_t mode, std::span<const Matrix> factors, std::size_t first,
               std::span<double> out) const;

  const Backend& backend_;
  Precision precision_;
  Trace* trace_;
  std::vector<TensorPtr> copies_;  ///< Copy n has modes 0 and n exchanged.
};

/// Σ_r Π_k rows[k][r]
inline double sumOfProducts(std::span<const double* const> rows, std::size_t rank) {
  const double* a = rows[0];
  const double* b = rows[1];
  double sum = 0;
  if (rows.size() == 3) {
    for (std::size_t r = 0; r < rank; ++r) sum += a[r] * b[r] * rows[2][r];
    return sum;
  }
  for (std::size_t r = 0; r < rank; ++r) {
    double term = a[r] * b[r];
    for (const double* row : rows.subspan(2)) term *= row[r];
    sum += term;
  }
  return sum;
}

}  // namespace fibra
