#pragma once

#include "fibra/io/arrays/catalogue.hpp"

/// Each container lists its arrays, and each format then finds its tensors among them.
namespace fibra::io {

inline constexpr std::string_view kWorkbookAdvice =
    "it is a workbook. Use Import table in the window, or fibra-cli import.";

inline constexpr std::string_view kMatlabObjectAdvice =
    "is a table, string or other object that only MATLAB reads. Save it as a numeric array.";

StoredArrays zipContents(ArrayReader& reader);
/// Classic, with 64-bit offsets, or CDF-5.
StoredArrays netCdf3Contents(ArrayReader& reader);
/// By its first bytes, as version 4 has no signature.
bool isMat4(std::string_view start);
/// Only its full matrices can be read.
StoredArrays mat4Contents(ArrayReader& reader);
/// Versions 5 to 7, in the layout of 7.3: a sparse matrix is a group of `ir`, `jc` and `data`, and
/// the elements of a cell are named by their numbers from 1.
StoredArrays mat5Contents(ArrayReader& reader);
/// What lies in other files is listed as unreadable. `matlab` is for MAT version 7.3.
StoredArrays hdf5Contents(ArrayReader& reader, bool matlab);

void catalogueNpz(Catalogue& catalogue);
void catalogueMatlab(Catalogue& catalogue);
/// The DataSet objects of Eigenvector's PLS_Toolbox, among MATLAB's variables.
void catalogueDataSetObjects(Catalogue& catalogue);
void catalogueBinsparse(Catalogue& catalogue);
/// AnnData, 10x, and then any other dataset.
void catalogueHdf5(Catalogue& catalogue);

/// Turns a dataset of a version 7.3 file into the array that it stands for.
void interpretAsMatlab(ArrayReader& reader, StoredArray& dataset);
/// The rows of a MATLAB character array, which runs down its columns.
std::vector<std::string> characterRows(std::span<const double> units, std::uint64_t rows);
/// Makes `array` one of these texts.
void holdTexts(StoredArray& array, std::vector<std::string> texts);

}  // namespace fibra::io
