#pragma once

#include <filesystem>
#include <string>

#include "fibra/operations/parameter.hpp"
#include "fibra/project/item.hpp"

namespace fibra {

/// index-base, no-values, lines, complex, matrix-order, non-finite, array
Parameters readParameters();

/// Reads a data or model file as an item named after it. Throws `NeedsChoice` where the file is
/// ambiguous and one of the parameters settles it.
Item readItem(const std::filesystem::path& path, const Arguments& arguments = {},
              const Job& job = {});

/// The model as a result of `data`: with its labels and mode names, and the fit to it. Rows are
/// matched by label. Throws unless the modes without labels have the same lengths.
Item besideData(const Item& model, const Item& data, const Job& job = {});

/// The file behind an input of `loadInput`.
std::filesystem::path fileOfInput(const std::string& input);

enum class Wanted { Data, Model };

/// Loads an input as the command line names it: a file, `PROJECT.fibra:ITEM`, a project that has
/// only one item of the `wanted` kind, or `random:ROWSxCOLUMNS[:SEED]`.
Item loadInput(const std::string& input, Wanted wanted, const Arguments& arguments = {},
               const Job& job = {});

}  // namespace fibra
