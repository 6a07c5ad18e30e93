#pragma once

#include "fibra/io/read.hpp"

/// NumPy's .npy: one dense array.
namespace fibra::io {

/// Whether a regular file, plain or gzipped, starts as one.
bool isNpy(const std::filesystem::path& path);
ReadResult readNpy(const std::filesystem::path& path, const ReadOptions& options, const Job& job);

/// In FP64, with zeros in the absent cells.
void writeNpy(const SparseTensor& tensor, const std::filesystem::path& path, const Job& job);

}  // namespace fibra::io
