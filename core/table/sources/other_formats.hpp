#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "fibra/table/spec.hpp"

/// Formats that an import does not read. Each is refused by name, so that none passes for CSV.
namespace fibra::table {

[[noreturn]] void refuseFolder(const std::filesystem::path& path);

/// By the start of the file's text.
void refuseOtherFormats(const std::filesystem::path& path, std::string_view text,
                        const Dialect& dialect);

/// Throws, without naming the file, if lines that no delimiter parts have columns all the same.
void refuseUnpartedColumns(std::span<const std::string_view> lines);

}  // namespace fibra::table
