#pragma once

#include <filesystem>
#include <string>

#include "fibra/operations/operation.hpp"

namespace fibra {

/// index-base, no-values, lines, complex, matrix-order, non-finite, array
Parameters readParameters();

/// Reads a data or model file as an item named after it. Throws `NeedsChoice` where the file is
/// ambiguous and one of the parameters settles it.
Item readItem(const std::filesystem::path& path, const Arguments& arguments = {},
              const Job& job = {});

/// A file that was to be read as data is a project.
class IsProject : public Error {
 public:
  using Error::Error;
};

Operation readOperation();
Operation infoOperation();
Operation convertOperation();

/// The file behind an input of `loadInput`.
std::filesystem::path fileOfInput(const std::string& input);

enum class Wanted {
  Data,
  Model,
  Source,  ///< Data that was imported or read.
};

/// Loads an input as the command line names it: a file, `PROJECT.fibra:ITEM`, a project that has
/// only one item of the `wanted` kind, or `random:ROWSxCOLUMNS[:SEED]`. `project` is set to the one
/// that it lies in, if any.
Item loadInput(const std::string& input, Wanted wanted, const Arguments& arguments = {},
               const Job& job = {}, std::shared_ptr<const Project>* project = nullptr);

}  // namespace fibra
