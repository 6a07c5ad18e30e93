#pragma once

#include <optional>

#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// 100 · (1 − ‖G − I‖² / R), with G the least-squares core for the model's factors, whose first
/// holds the weights. Where several cores fit equally, it is the one nearest to I. Unknown cells
/// take the model's values.
///
/// There is none for a matrix, where it is always 100; for a component of weight 0; if most cells
/// are unknown; for a core beyond `kMaxCoreCells`; or beyond `mostWork` multiply-adds.
std::optional<double> coreConsistency(const SparseTensor& tensor, const CpModel& model,
                                      bool absentUnknown, double mostWork, const Job& job = {});

}  // namespace fibra
