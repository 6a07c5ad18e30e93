#pragma once

#include <span>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// Each step makes a new tensor, in memory that follows the entries and not the modes' lengths.
namespace fibra::prepare {

/// The indices from `first` to before `end`.
struct Run {
  Index first = 0;
  Index end = 0;
};
/// Rising, and apart.
using Runs = std::vector<Run>;

/// Adds an index beyond those that are there.
void append(Runs& runs, Index index);

/// The indices that hold an entry.
Runs usedRuns(const SparseTensor& tensor, std::size_t mode);

/// Of a tensor with every cell stored: those that hold a value other than 0.
Runs nonZeroRuns(const SparseTensor& tensor, std::size_t mode);

/// Keeps `kept[n]` of each mode n. A mode without labels that loses any but its last indices is
/// labelled with its former numbers, up to ten million.
SparseTensor keepIndices(const SparseTensor& tensor, std::span<const Runs> kept, const Job& job);

/// Index i of mode n goes to `positions[n][i]`, unless that list is empty. Such a mode's labels
/// become names, and one without any is labelled with its former numbers.
SparseTensor permuted(const SparseTensor& tensor, std::span<const std::span<const Index>> positions,
                      const Job& job);

/// Has the listed modes, in that order, and sums over any others.
SparseTensor keepModes(const SparseTensor& tensor, std::span<const std::size_t> modes,
                       const Job& job);

/// With its absent zeros stored. Throws, with the size, if that would fill a large sparse tensor.
SparseTensor withEveryCell(const SparseTensor& tensor);

}  // namespace fibra::prepare
