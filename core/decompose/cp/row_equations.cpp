#include "fibra/decompose/cp/row_equations.hpp"

#include <Eigen/Cholesky>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"

namespace fibra {
namespace {

std::size_t pairCount(std::size_t rank) { return rank * (rank + 1) / 2; }

}  // namespace

void RowEquations::add(const RowEquations& other) {
  addMultiple(right.values(), 1, other.right.values());
  addMultiple(shared.values(), 1, other.shared.values());
  if (other.packed.rows() == 0) return;
  if (packed.rows() == 0) packed = Matrix(right.rows(), pairCount(rank()));
  addMultiple(packed.values(), 1, other.packed.values());
}

double RowEquations::misfit(const Matrix& factor) const {
  const Matrix squares = crossProduct(factor, factor);
  const auto dot = [](const Matrix& a, const Matrix& b) {
    return std::inner_product(a.values().begin(), a.values().end(), b.values().begin(), 0.0);
  };
  double sum = dot(squares, shared) - 2 * dot(factor, right);
  for (std::size_t i = 0; i < packed.rows(); ++i) {
    const double* own = packed.row(i).data();
    for (std::size_t r = 0; r < rank(); ++r) {
      for (std::size_t s = 0; s <= r; ++s)
        sum += (r == s ? 1 : 2) * *own++ * factor(i, r) * factor(i, s);
    }
  }
  return sum;
}

void RowEquations::solve(Matrix& factor, std::span<const double> ridges) const {
  if (packed.rows() == 0) {
    Matrix whole = shared;
    for (std::size_t r = 0; r < rank(); ++r) whole(r, r) += ridges[r];
    factor = product(right, pseudoInverse(whole, 1e-13).matrix);
    return;
  }
  const auto size = static_cast<Eigen::Index>(rank());
  parallelBlocks(factor.rows(), 64, [&](std::size_t begin, std::size_t end) {
    Eigen::MatrixXd own(size, size);
    Eigen::LDLT<Eigen::MatrixXd> factored(size);
    for (std::size_t i = begin; i < end; ++i) {
      for (Eigen::Index r = 0; r < size; ++r) {
        for (Eigen::Index s = 0; s <= r; ++s) own(r, s) = gram(i, r, s) + (r == s ? ridges[r] : 0);
      }
      // This keeps a row with too few entries near its solution of least norm.
      own.diagonal().array() += 1e-11 * own.trace();
      Eigen::Map<Eigen::VectorXd>(factor.row(i).data(), size) =
          factored.compute(own).solve(Eigen::Map<const Eigen::VectorXd>(right.row(i).data(), size));
    }
  });
}

Matrix pairedColumns(const Matrix& factor) {
  Matrix pairs = Matrix::uninitialized(factor.rows(), pairCount(factor.columns()));
  double* next = pairs.values().data();
  for (std::size_t i = 0; i < factor.rows(); ++i) {
    for (std::size_t r = 0; r < factor.columns(); ++r) {
      for (std::size_t s = 0; s <= r; ++s) *next++ = factor(i, r) * factor(i, s);
    }
  }
  return pairs;
}

Matrix gramProduct(std::span<const Matrix* const> factors, std::size_t skipped) {
  Matrix all(factors[0]->columns(), factors[0]->columns(), 1);
  for (std::size_t n = 0; n < factors.size(); ++n) {
    if (n != skipped) multiplyElements(all, crossProduct(*factors[n], *factors[n]));
  }
  return all;
}

SquaredErrors::SquaredErrors(const Backend& backend, const TensorPtr& tensor, bool absentUnknown,
                             const CpSetup& setup, const Job& job)
    : values_(backend.prepareCp(withAbsentUnknown(tensor, false), setup, job)),
      held_(tensor->order()),
      rank_(setup.rank) {
  if (!absentUnknown || tensor->isFull()) return;
  const auto ones = std::make_shared<const SparseTensor>(
      tensor->withValues(Buffer<double>(tensor->entryCount(), 1)).withAbsentUnknown(false));
  known_ =
      backend.prepareCp(ones, {pairCount(setup.rank), setup.precision, 1, setup.memoryLimit}, job);
}

RowEquations SquaredErrors::of(std::size_t mode, std::span<const Matrix* const> factors) {
  const std::size_t rank = factors[0]->columns();
  if (std::exchange(rank_, rank) != rank) {
    values_->setRank(rank);
    if (known_) known_->setRank(pairCount(rank));
  }
  for (std::size_t n = 0; n < factors.size(); ++n) {
    if (n == mode ? held_[n].columns() == rank : held_[n] == *factors[n]) continue;
    held_[n] = *factors[n];
    values_->setFactor(n, held_[n]);
    if (known_) known_->setFactor(n, pairedColumns(held_[n]));
  }
  if (known_) return {values_->mttkrp(mode), Matrix(rank, rank), known_->mttkrp(mode)};
  return {values_->mttkrp(mode), gramProduct(factors, mode)};
}

}  // namespace fibra
