#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "fibra/project/item.hpp"

namespace fibra {

struct OutputFormat {
  std::string label;      ///< "SciPy or pydata/sparse"
  std::string extension;  ///< ".npz"
};

/// Those that can hold the item, the most usual first. The project file is not among them.
std::vector<OutputFormat> outputFormats(const Item& item);

/// Whether the extension is that of a project.
bool namesProject(const std::filesystem::path& path);

/// Throws unless the extension names a format for such an item: .fibra for any, .tns, .sptensor,
/// .mtx or .npy for data, .ktensor for a model. Text formats may be followed by .gz. Also throws if
/// the file cannot be written or the project opened, so that a long run is not made in vain.
void checkOutput(const std::filesystem::path& path, bool isModel);

/// The same for a Tucker model, which goes to .csv, .npz, .mat or .fibra.
void checkTuckerOutput(const std::filesystem::path& path);

/// Writes the item, and returns warnings about what the format could not hold. A .fibra file gets
/// `source`, if given, as the item's parent, and keeps the items that it has. Throws
/// `UnknownCellsLost` before it writes a file that would make zeros of unknown cells.
std::vector<std::string> exportItem(const Item& item, const std::filesystem::path& path,
                                    const Item* source = nullptr, const Job& job = {});

/// The same for a product. A .fibra file gets its operands too, in the order of its recipe.
std::vector<std::string> exportProduct(const Item& item, const std::filesystem::path& path,
                                       std::span<const Item> operands, const Job& job = {});

/// The fibra-cli command that makes a result again from `input`, quoted for a POSIX shell.
/// An import has its files in its recipe, and needs no input. `readArguments` are those that
/// `input` must be read with.
std::string commandFor(const Recipe& recipe, const std::string& input,
                       const Arguments& readArguments = {});
/// The same for a product, with an input for each operand.
std::string commandForProduct(const Recipe& recipe, std::span<const std::string> inputs,
                              const Arguments& readArguments = {});

}  // namespace fibra
