#pragma once

#include "fibra/io/hdf5/file.hpp"
#include "fibra/records/validation.hpp"
#include "fibra/tensor/attribute.hpp"

/// What has been found of an item since it was made, as HDF5 groups.
namespace fibra::io {

void writeAttributesGroup(Hdf5File& file, const std::string& group,
                          const ModeAttributes& attributes, const Job& job);
ModeAttributes readAttributesGroup(const Hdf5File& file, const std::string& group,
                                   const Shape& shape);

void writeValidationGroup(Hdf5File& file, const std::string& group, const Validation& validation,
                          const Job& job);
Validation readValidationGroup(const Hdf5File& file, const std::string& group, const Shape& shape,
                               std::size_t rank);

}  // namespace fibra::io
