#pragma once

#include "fibra/io/read.hpp"
#include "fibra/io/text/text_input.hpp"

/// One reader for each format that needs no library but zlib. Each starts at the top of the file.
namespace fibra::io {

bool isMatrixMarket(TextInput& input);
ReadResult readMatrixMarket(TextInput& input, const ReadOptions& options, const Job& job);

bool isTensorToolbox(TextInput& input);
ReadResult readTensorToolbox(TextInput& input, const ReadOptions& options, const Job& job);

bool isDlmc(TextInput& input);
ReadResult readDlmc(TextInput& input, const Job& job);

/// SPLATT's model files have no header, and only their names tell them from other text.
bool isSplattModel(const std::filesystem::path& path);
/// The names of all that the set can have, with the weights first.
std::vector<std::filesystem::path> splattFiles(const std::filesystem::path& path);
ReadResult readSplattModel(const std::filesystem::path& path, const Job& job);

/// SPLATT's or GenTen's.
bool isBinaryTensor(const std::filesystem::path& path);
ReadResult readBinaryTensor(const std::filesystem::path& path, const ReadOptions& options,
                            const Job& job);

/// These throw, with the format's name and a way on, for one that Fibra knows and does not read.
void refuseForeignBinary(const std::filesystem::path& path);
void refuseForeignText(TextInput& input);

/// Reads a FROSTT file, or a list of edges or a matrix, which only the options tell apart.
ReadResult readFrostt(TextInput& input, const ReadOptions& options, const Job& job);

/// Any of the formats above, plain or gzipped, told apart by content.
ReadResult readPlainFile(const std::filesystem::path& path, const ReadOptions& options,
                         const Job& job);

}  // namespace fibra::io
