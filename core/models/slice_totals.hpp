#pragma once

#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/models/tucker_model.hpp"

/// A number for each slice of a model along one mode, from the factors alone.
namespace fibra {

std::vector<double> sliceSums(const CpModel& model, std::size_t mode);
/// The sums of the squares.
std::vector<double> sliceSquares(const CpModel& model, std::size_t mode, const Job& job = {});
std::vector<double> sliceSquares(const TuckerModel& model, std::size_t mode, const Job& job = {});

/// The diagonal of A (AᵀA)⁺ Aᵀ.
std::vector<double> leverageOf(const Matrix& factor, const Job& job = {});

}  // namespace fibra
