#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/cp_model.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// Numbers are written with the fewest digits that read back exactly, and indices from 1. A name
/// that ends in .gz is gzipped. A failure leaves an existing file as it was.
namespace fibra {

enum class TensorFormat { Frostt, Sptensor, MatrixMarket, NumPy };

/// Writes label files beside it, but for Matrix Market and NumPy. Returns warnings, such as of what
/// the format could not hold.
std::vector<std::string> writeTensor(const SparseTensor& tensor, TensorFormat format,
                                     const std::filesystem::path& path, const Job& job = {});

/// As Tensor Toolbox's ktensor text, with label files beside it. Returns warnings.
std::vector<std::string> writeModel(const CpModel& model, const std::filesystem::path& path,
                                    const Job& job = {});

/// Replaces the file by `text`.
void writeTextFile(const std::filesystem::path& path, std::string_view text);

}  // namespace fibra
