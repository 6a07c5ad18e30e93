#pragma once

#include "fibra/io/hdf5.hpp"
#include "fibra/tensor/cp_model.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// Tensors and models as HDF5 groups. The readers take the sizes from the caller, who has them
/// under a checksum, and check every dataset against them.
namespace fibra::io {

/// A Binsparse group in coordinate or dense form, with the modes' names and labels beside it.
/// Unknown cells are given as a fill value of NaN.
void writeTensorGroup(Hdf5File& file, const std::string& group, const SparseTensor& tensor,
                      const Job& job, bool absentUnknown = false);
TensorPtr readTensorGroup(const Hdf5File& file, const std::string& group, const Shape& shape,
                          std::size_t entries);

void writeModelGroup(Hdf5File& file, const std::string& group, const CpModel& model,
                     const Job& job);
ModelPtr readModelGroup(const Hdf5File& file, const std::string& group, const Shape& shape,
                        std::size_t rank);

}  // namespace fibra::io
