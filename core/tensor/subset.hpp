#pragma once

#include <functional>
#include <limits>

#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// The entries e for which `keep(e)`, along the same modes.
Coordinates entriesWhere(const SparseTensor& tensor, const std::function<bool(std::size_t)>& keep);
TensorPtr keepEntries(const SparseTensor& tensor, const std::function<bool(std::size_t)>& keep);

inline constexpr Index kNoIndex = std::numeric_limits<Index>::max();

/// Whether both have labels, and those differ.
bool labelsDiffer(const Mode& first, const Mode& second);
/// For each index of `from`, that of `in` with its label, or `kNoIndex`. By position unless the
/// labels differ.
std::vector<Index> matchIndices(const Mode& from, const Mode& in);

}  // namespace fibra
