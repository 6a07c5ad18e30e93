#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/io/text/text_output.hpp"
#include "fibra/tensor/mode.hpp"

/// Line i of `mode-<k>-<name>.map` names index i of mode k. A data file takes the first set of
/// these that is there: its own, named `<file>.mode-<k>-<name>.map`; that of its plain or gzipped
/// twin; the bare names.
namespace fibra::io {

/// The modes of `shape`, with the labels that lie beside `file`. Where the shape was `inferred`
/// from the indices, longer lists of labels lengthen their modes. Labels that do not fit are passed
/// over with a warning.
Modes labelledModes(const std::filesystem::path& file, const Shape& shape, bool inferred,
                    std::vector<std::string>& warnings);

/// The set that `file` takes, and the one that is named after it.
std::vector<std::filesystem::path> labelFilesFor(const std::filesystem::path& file);
std::vector<std::filesystem::path> ownLabelFiles(const std::filesystem::path& file);

/// A file of any name with a label for each of the `length` indices of the mode at `position`.
std::vector<std::string> readLabelFile(const std::filesystem::path& file, std::size_t position,
                                       Index length);

/// Writes a data file with its own label files, and sets aside those of the data that it held
/// before. `companions` are written with them. Returns warnings.
std::vector<std::string> writeWithLabels(const TextFile& data, const Modes& modes, const Job& job,
                                         std::span<const TextFile> companions = {});

/// Gives a file the suffix .unused. Returns a warning that says so, and why.
std::string setAside(const std::filesystem::path& file, std::string_view reason);

}  // namespace fibra::io
