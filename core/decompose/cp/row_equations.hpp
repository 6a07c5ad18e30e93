#pragma once

#include "fibra/compute/backend.hpp"

namespace fibra {

/// The normal equations of one factor: each row a lowers ½ a G aᵀ − a · b.
struct RowEquations {
  Matrix right;     ///< b, by row.
  Matrix shared;    ///< The part of G that all rows have.
  Matrix packed{};  ///< Empty, or each row's own part: its lower triangle, row by row.

  std::size_t rank() const { return right.columns(); }
  double gram(std::size_t row, std::size_t r, std::size_t s) const {
    const auto [low, high] = std::minmax(r, s);
    return shared(r, s) + (packed.rows() == 0 ? 0 : packed(row, high * (high + 1) / 2 + low));
  }

  void add(const RowEquations& other);
  /// The squared error of that factor, less the data's squares.
  double misfit(const Matrix& factor) const;
  /// Without any constraint. `ridges` are added to each G's diagonal.
  void solve(Matrix& factor, std::span<const double> ridges) const;
};

/// The products of each pair of columns, in the order of `RowEquations::packed`. Their MTTKRP gives
/// every row's G.
Matrix pairedColumns(const Matrix& factor);
/// The element-wise product of the Gram matrices of all but one.
Matrix gramProduct(std::span<const Matrix* const> factors, std::size_t skipped);

/// Gives a data set's equations by least squares, from a back end's MTTKRP.
class SquaredErrors {
 public:
  SquaredErrors(const Backend& backend, const TensorPtr& tensor, bool absentUnknown,
                const CpSetup& setup, const Job& job);

  MemoryPlan plan() const { return values_->plan(); }
  RowEquations of(std::size_t mode, std::span<const Matrix* const> factors);

 private:
  std::unique_ptr<CpWorkspace> values_;
  std::unique_ptr<CpWorkspace> known_;  ///< 1 in each known cell. Null if all are known.
  std::vector<Matrix> held_;            ///< The factors that those have.
  std::size_t rank_;
};

}  // namespace fibra
