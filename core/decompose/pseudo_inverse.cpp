#include "fibra/decompose/pseudo_inverse.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace fibra {

PseudoInverse pseudoInverse(const Matrix& symmetric, double cutoff) {
  // Symmetric matrices read the same by rows and by columns.
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  const Eigen::MatrixXd input = Eigen::MatrixXd::Map(symmetric.values().data(), size, size);
  PseudoInverse result{Matrix(symmetric.rows(), symmetric.rows())};
  auto output = Eigen::MatrixXd::Map(result.matrix.values().data(), size, size);

  // Cholesky is ten times cheaper. The product of the traces bounds the condition number.
  const Eigen::LLT<Eigen::MatrixXd> cholesky(input);
  if (cholesky.info() == Eigen::Success) {
    output.setIdentity();
    cholesky.solveInPlace(output);
    if (input.trace() * output.trace() * cutoff < 1) return result;
  }

  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> eigen(input);
  Eigen::MatrixXd scaled = eigen.eigenvectors();
  const double floor = cutoff * eigen.eigenvalues()(size - 1);
  for (Eigen::Index k = 0; k < size; ++k) {
    const double value = eigen.eigenvalues()(k);
    scaled.col(k) *= value > floor ? 1 / value : 0;
  }
  result.singular = eigen.eigenvalues()(0) <= floor;
  output.noalias() = scaled * eigen.eigenvectors().transpose();
  return result;
}

Eigensystem solveEigensystem(const Matrix& symmetric) {
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  const Eigen::MatrixXd input = Eigen::MatrixXd::Map(symmetric.values().data(), size, size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> eigen(input);
  Eigensystem result{{}, Matrix(symmetric.rows(), symmetric.rows())};
  for (Eigen::Index k = 0; k < size; ++k) {
    result.values.push_back(eigen.eigenvalues()(size - 1 - k));
    for (Eigen::Index i = 0; i < size; ++i)
      result.vectors(i, k) = eigen.eigenvectors()(i, size - 1 - k);
  }
  return result;
}

}  // namespace fibra
