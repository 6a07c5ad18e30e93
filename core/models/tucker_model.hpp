#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// M[i, j, …] = Σ_{p, q, …} core[p, q, …] · factors[0](i, p) · factors[1](j, q) · …
/// A fitted model's factors have orthonormal columns, in falling order of what they explain.
struct TuckerModel {
  Modes modes;
  Buffer<double> core;          ///< Of the shape `ranks()`, with the last mode varying fastest.
  std::vector<Matrix> factors;  ///< For each mode, its length × its rank.

  std::size_t order() const { return modes.size(); }
  Shape ranks() const;
  double valueAt(std::span<const Index> position) const;
  /// Its modes are named after the model's.
  SparseTensor coreTensor() const;
  /// The norm of each of the core's slices along a mode: the weight of each of that mode's columns.
  std::vector<double> sliceNorms(std::size_t mode) const;
};

using TuckerPtr = std::shared_ptr<const TuckerModel>;

}  // namespace fibra
