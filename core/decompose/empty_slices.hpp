#pragma once

#include "fibra/base/error.hpp"
#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// A fitted model is zero in a slice without entries, so a fit can leave such slices out.
namespace fibra {

/// A model with a row for each index would be gigabytes of zeros.
class MostlyEmpty : public Error {
 public:
  using Error::Error;
};

/// The shape that is fitted, at most. `ranks` has one for each mode. Throws `MostlyEmpty`.
Shape plannedShape(const Shape& shape, std::uint64_t entries, const Shape& ranks);

/// A tensor without the empty slices of the modes that have enough to pay for a copy.
class OccupiedSlices {
 public:
  /// A mode keeps at least as many slices as its rank. With no ranks, all are kept.
  OccupiedSlices(TensorPtr tensor, const Shape& ranks, const Job& job);

  const TensorPtr& tensor() const { return tensor_; }
  /// Gives the factors of a model of `tensor()` their rows of zeros.
  void restore(std::vector<Matrix>& factors) const;

 private:
  Shape shape_;
  TensorPtr tensor_;
  std::vector<std::vector<Index>> kept_;  ///< Rising. Empty for a mode that keeps all.
};

}  // namespace fibra
