#pragma once

#include "fibra/table/sources/csv_text.hpp"

namespace fibra::table {

/// A sheet of a workbook as CSV, with dates in ISO 8601 and durations in seconds.
Transcript transcribeSheet(const std::filesystem::path& path, const std::string& sheet);

}  // namespace fibra::table
