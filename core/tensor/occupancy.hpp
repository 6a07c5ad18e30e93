#pragma once

#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// The indices that hold an entry, rising. The cost follows the entries, not the mode's length.
std::vector<Index> usedIndices(const SparseTensor& tensor, std::size_t mode);

}  // namespace fibra
