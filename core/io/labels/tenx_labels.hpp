#pragma once

#include <filesystem>
#include <optional>

#include "fibra/tensor/mode.hpp"

/// The labels of 10x Genomics' matrices, which are features × barcodes.
namespace fibra::io {

/// Names of genes repeat, so those that do are followed by their identifiers.
std::shared_ptr<const std::vector<std::string>> featureLabels(
    std::vector<std::string> names, const std::vector<std::string>& identifiers);

/// The features and the barcodes beside a Matrix Market file, or none unless both are there.
std::vector<std::filesystem::path> tenXLabelFiles(const std::filesystem::path& file);

/// The modes of a Matrix Market file. Those of `PREFIXmatrix.mtx` are labelled by
/// `PREFIXbarcodes.tsv` and `PREFIXfeatures.tsv` or `PREFIXgenes.tsv`, if these are there, each
/// plain or gzipped.
Modes tenXTextModes(const std::filesystem::path& file, const Shape& shape,
                    std::vector<std::string>& warnings);

/// The matrix of a 10x folder. Nothing for any other path.
std::optional<std::filesystem::path> matrixInFolder(const std::filesystem::path& folder);

}  // namespace fibra::io
