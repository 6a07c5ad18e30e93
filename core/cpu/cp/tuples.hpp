#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fibra/tensor/sparse_tensor.hpp"

/// A tuple is an entry's indices in a group of neighbouring modes.
namespace fibra::cpu {

/// The modes before `point`, and those from it on.
struct Split {
  std::size_t point = 1;
  std::uint64_t leftTuples = 0;  ///< How many distinct ones occur.
  std::uint64_t rightTuples = 0;
};

/// The distinct tuples of a group, numbered in sorted order.
struct Tuples {
  std::vector<Buffer<Index>> indices;  ///< For each mode of the group, each tuple's index.
  Buffer<Index> ofEntry;               ///< Each entry's tuple.

  std::size_t count() const { return indices.front().size(); }
};

/// Every split whose tuples are cheap to number: the left ones are runs of the sorted entries, and
/// the right ones need a table with a place for each possible tuple.
std::vector<Split> possibleSplits(const SparseTensor& tensor);

Tuples leftTuples(const SparseTensor& tensor, std::size_t point);
Tuples rightTuples(const SparseTensor& tensor, std::size_t point);

}  // namespace fibra::cpu
