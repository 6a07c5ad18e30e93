#pragma once

#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/matrix.hpp"

/// A number for each row of a factor A.
namespace fibra {

/// AᵀA
Matrix gramMatrix(const Matrix& factor, const Job& job);
/// a Q aᵀ for each row a.
std::vector<double> rowForms(const Matrix& factor, const Matrix& form, const Job& job);
/// The diagonal of A (AᵀA)⁺ Aᵀ.
std::vector<double> leverageOf(const Matrix& factor, const Job& job = {});

}  // namespace fibra
