#pragma once

#include "fibra/io/read.hpp"

/// Files of named arrays: .npz, MATLAB's .mat and HDF5. They keep labels and mode names. A failed
/// write leaves an existing file as it was.
namespace fibra {

/// For both SciPy and pydata/sparse.
void writeNpz(const SparseTensor& tensor, const std::filesystem::path& path, const Job& job = {});
void writeNpz(const Model& model, const std::filesystem::path& path, const Job& job = {});

/// As the variable X: a sparse matrix, an array, or a struct with Tensor Toolbox's fields.
void writeMat(const SparseTensor& tensor, const std::filesystem::path& path, const Job& job = {});
/// As a struct with Tensor Toolbox's fields: M for a ktensor, T for a ttensor.
void writeMat(const Model& model, const std::filesystem::path& path, const Job& job = {});

void writeBinsparse(const SparseTensor& tensor, const std::filesystem::path& path,
                    const Job& job = {});

/// Whether SciPy reads the tensor's .npz. It refuses one with more unknown cells than can be
/// listed.
bool suitsSciPy(const SparseTensor& tensor);

}  // namespace fibra
