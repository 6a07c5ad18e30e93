#pragma once

#include <vector>

#include "fibra/tensor/matrix.hpp"

namespace fibra {

struct PseudoInverse {
  Matrix matrix;
  bool singular = false;  ///< Some eigenvalues were taken as zero.
};

/// Of a symmetric positive semi-definite matrix. Eigenvalues below `cutoff` times the largest count
/// as zero, which makes a least-squares solution the one of least norm.
PseudoInverse pseudoInverse(const Matrix& symmetric, double cutoff);

struct Eigensystem {
  std::vector<double> values;  ///< Falling.
  Matrix vectors;              ///< A column for each.
};

Eigensystem solveEigensystem(const Matrix& symmetric);

}  // namespace fibra
