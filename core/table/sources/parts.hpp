#pragma once

#include "fibra/table/sources/source.hpp"

namespace fibra::table {

/// The tables that a spec's files and folders hold. Adds a note on what it leaves out.
std::vector<Part> partsOf(const Spec& spec, std::vector<std::string>& notes);

/// Without its extensions, or a folder's own name.
std::string stemOf(const std::filesystem::path& path);

}  // namespace fibra::table
