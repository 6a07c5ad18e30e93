#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// Numbers are written with the fewest digits that read back exactly, and indices from 1. A name
/// that ends in .gz is gzipped. A failure leaves an existing file as it was.
namespace fibra {

enum class TensorFormat { Frostt, Sptensor, MatrixMarket, NumPy };

/// The format cannot tell an unknown cell from a zero. Nothing has been written.
class UnknownCellsLost : public Error {
 public:
  using Error::Error;
};

/// Writes label files beside it, but for Matrix Market and NumPy. Returns warnings, such as of what
/// the format could not hold. Throws `UnknownCellsLost`.
std::vector<std::string> writeTensor(const SparseTensor& tensor, TensorFormat format,
                                     const std::filesystem::path& path, const Job& job = {});

/// As Tensor Toolbox's ktensor text, with label files beside it. Returns warnings.
std::vector<std::string> writeModel(const CpModel& model, const std::filesystem::path& path,
                                    const Job& job = {});

/// As SPLATT's files, beside `weightsFile`: lambda.mat or STEM.lambda.mat. Returns warnings.
std::vector<std::string> writeSplattModel(const CpModel& model,
                                          const std::filesystem::path& weightsFile,
                                          const Job& job = {});

/// A heading of the modes' names and "value", then the labels and the value of each entry. Unknown
/// cells follow, with the value NA: all of them or, if they far outnumber the entries, the first.
void writeLabelledCsv(const SparseTensor& tensor, const std::filesystem::path& path,
                      const Job& job = {});
/// A column for each component. The rows are the weights, if it has any; each index of each mode;
/// and each fibre of its other parts along their last index.
void writeLabelledCsv(const Model& model, std::span<const std::string> componentNames,
                      const std::filesystem::path& path, const Job& job = {});

/// Replaces the file by `text`.
void writeTextFile(const std::filesystem::path& path, std::string_view text);

}  // namespace fibra
