#pragma once

#include "fibra/compute/multiplier.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::reference {

const Multiplier& multiplier();

/// Y(…, j, …) = Σ_k X(…, k, …) · B(k, j) along `mode`, entry by entry. A vector B drops the mode.
TensorPtr timesAlongMode(const SparseTensor& x, std::size_t mode, const SparseTensor& b);

}  // namespace fibra::reference
