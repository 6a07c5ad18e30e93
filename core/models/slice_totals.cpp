#include "fibra/models/slice_totals.hpp"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

#include "fibra/tensor/scan.hpp"

namespace fibra {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Rows = Eigen::Map<const Dense>;

/// Eigenvalues below this share of the largest count as zero.
constexpr double kSingular = 1e-12;

Rows rowsOf(const Matrix& factor, std::size_t begin, std::size_t end) {
  return {factor.values().data() + begin * factor.columns(), static_cast<Eigen::Index>(end - begin),
          static_cast<Eigen::Index>(factor.columns())};
}

Dense gramOf(const Matrix& factor, const Job& job) {
  const auto rank = static_cast<Eigen::Index>(factor.columns());
  std::vector<Dense> parts(partsFor(factor.rows(), 0), Dense::Zero(rank, rank));
  scan(factor.rows(), parts.size(), job, [&](std::size_t part, std::size_t begin, std::size_t end) {
    const Rows rows = rowsOf(factor, begin, end);
    parts[part].noalias() += rows.transpose() * rows;
  });
  for (std::size_t part = 1; part < parts.size(); ++part) parts[0] += parts[part];
  return parts[0];
}

/// a Q aᵀ for each row a.
std::vector<double> formsOf(const Matrix& factor, const Dense& form, const Job& job) {
  std::vector<double> values(factor.rows());
  scan(factor.rows(), partsFor(factor.rows(), 0), job,
       [&](std::size_t /*part*/, std::size_t begin, std::size_t end) {
         const Rows rows = rowsOf(factor, begin, end);
         const Dense product = rows * form;
         for (Eigen::Index k = 0; k < rows.rows(); ++k)
           values[begin + k] = product.row(k).dot(rows.row(k));
       });
  return values;
}

}  // namespace

std::vector<double> sliceSums(const CpModel& model, std::size_t mode) {
  Eigen::RowVectorXd weights = Rows(model.weights.data(), 1, std::ssize(model.weights));
  for (std::size_t n = 0; n < model.order(); ++n) {
    const Matrix& factor = model.factors[n];
    if (n != mode) weights.array() *= rowsOf(factor, 0, factor.rows()).colwise().sum().array();
  }
  std::vector<double> sums(model.factors[mode].rows());
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = rowsOf(model.factors[mode], i, i + 1).row(0).dot(weights);
  return sums;
}

// Q is w wᵀ times the other modes' Gram matrices, element by element.
std::vector<double> sliceSquares(const CpModel& model, std::size_t mode, const Job& job) {
  const Rows weights(model.weights.data(), 1, std::ssize(model.weights));
  Dense form = weights.transpose() * weights;
  for (std::size_t n = 0; n < model.order(); ++n) {
    if (n != mode) form.array() *= gramOf(model.factors[n], job).array();
  }
  return formsOf(model.factors[mode], form, job);
}

// Q is G₍ₙ₎ H₍ₙ₎ᵀ, where H is the core G times the other modes' Gram matrices.
std::vector<double> sliceSquares(const TuckerModel& model, std::size_t mode, const Job& job) {
  // Along mode n, a core is a run of matrices with a row for each of that mode's columns.
  const auto forEachBlock = [&](std::size_t n, const auto& visit) {
    Eigen::Index inner = 1;
    for (std::size_t m = n + 1; m < model.order(); ++m)
      inner *= std::ssize(model.factors[m].row(0));
    const Eigen::Index rank = std::ssize(model.factors[n].row(0));
    for (std::size_t at = 0; at < model.core.size(); at += rank * inner) visit(at, rank, inner);
  };
  std::vector<double> weighted(model.core.begin(), model.core.end());
  for (std::size_t n = 0; n < model.order(); ++n) {
    if (n == mode) continue;
    const Dense gram = gramOf(model.factors[n], job);
    forEachBlock(n, [&](std::size_t at, Eigen::Index rank, Eigen::Index inner) {
      const Dense product = gram * Rows(&weighted[at], rank, inner);
      std::copy_n(product.data(), product.size(), &weighted[at]);
    });
  }
  const Eigen::Index columns = std::ssize(model.factors[mode].row(0));
  Dense form = Dense::Zero(columns, columns);
  forEachBlock(mode, [&](std::size_t at, Eigen::Index rank, Eigen::Index inner) {
    form.noalias() +=
        Rows(&model.core[at], rank, inner) * Rows(&weighted[at], rank, inner).transpose();
  });
  return formsOf(model.factors[mode], form, job);
}

std::vector<double> leverageOf(const Matrix& factor, const Job& job) {
  if (factor.columns() == 0) return std::vector<double>(factor.rows());
  // Columns of unit norm keep a small column from passing for a dependent one.
  const Dense gram = gramOf(factor, job);
  const Eigen::ArrayXd squares = gram.diagonal();
  const Eigen::VectorXd scales = (squares > 0).select(squares.rsqrt(), 0);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(scales.asDiagonal() * gram * scales.asDiagonal()));
  const Eigen::ArrayXd values = solver.eigenvalues();
  const Eigen::VectorXd roots = (values > kSingular * values.maxCoeff()).select(values.rsqrt(), 0);
  const Dense half = scales.asDiagonal() * solver.eigenvectors() * roots.asDiagonal();
  return formsOf(factor, half * half.transpose(), job);
}

}  // namespace fibra
