#include "fibra/models/row_forms.hpp"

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

Matrix gramMatrix(const Matrix& factor, const Job& job) {
  const Dense gram = gramOf(factor, job);
  return Matrix::holding(factor.columns(), factor.columns(),
                         {gram.data(), gram.data() + gram.size()});
}

std::vector<double> rowForms(const Matrix& factor, const Matrix& form, const Job& job) {
  return formsOf(factor, rowsOf(form, 0, form.rows()), job);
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
