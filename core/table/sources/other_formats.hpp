#pragma once

#include <filesystem>
#include <string_view>

namespace fibra::table {

/// Refuses by name, so that they do not pass for CSV, the formats that an import does not read.
void refuseOtherFormats(const std::filesystem::path& path, std::string_view text);

}  // namespace fibra::table
