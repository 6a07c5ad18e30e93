#pragma once

#include "fibra/io/hdf5/file.hpp"
#include "fibra/models/model.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// Tensors and models as HDF5 groups. The readers take the sizes from the caller, who has them
/// under a checksum, and check every dataset against them.
namespace fibra::io {

/// A Binsparse group in coordinate or dense form, with the modes' names and labels beside it.
/// Unknown cells are given as a fill value of NaN.
void writeTensorGroup(Hdf5File& file, const std::string& group, const SparseTensor& tensor,
                      const Job& job);
TensorPtr readTensorGroup(const Hdf5File& file, const std::string& group, const Shape& shape,
                          std::size_t entries);
/// Without decoding it. The descriptor is made anew.
void copyTensorGroup(Hdf5File& file, const std::string& group, const Hdf5File& source,
                     const std::string& from, const Shape& shape, std::size_t entries);

/// The group of a tensor that is never held whole: its sorted entries are written and read a
/// stretch at a time. Those of an array have no indices.
void beginTensorGroup(Hdf5File& file, const std::string& group, const Modes& modes,
                      std::size_t entries, bool array);
void writeTensorRange(Hdf5File& file, const std::string& group, std::size_t first,
                      const Coordinates& entries);
Coordinates readTensorRange(const Hdf5File& file, const std::string& group, const Shape& shape,
                            std::size_t entries, std::size_t first, std::size_t count);
/// Packed, if their lengths are very uneven. Reading gives null if there are none.
void writeLabels(Hdf5File& file, const std::string& name, std::span<const std::string> labels);
std::shared_ptr<const std::vector<std::string>> readLabels(const Hdf5File& file,
                                                           const std::string& name, Index count);

Modes readModes(const Hdf5File& file, const std::string& group, const Shape& shape);

/// Writes a model's factors as matrices, and its other parts as flat lists.
void writeModelGroup(Hdf5File& file, const std::string& group, const Model& model, const Job& job);
ModelPtr readModelGroup(const Hdf5File& file, const std::string& group, const ModelKind& kind,
                        const Shape& shape, const Shape& ranks);

/// Models of the same modes, which are stored once, and each of one rank in all of them.
void writeModelsGroup(Hdf5File& file, const std::string& group, std::span<const ModelPtr> models,
                      const Job& job);
std::vector<ModelPtr> readModelsGroup(const Hdf5File& file, const std::string& group,
                                      const ModelKind& kind, const Shape& shape,
                                      const Shape& ranks);

}  // namespace fibra::io
