#pragma once

#include <functional>

#include "fibra/table/sources/csv_text.hpp"

namespace fibra::table {

/// A text format with a row on each line.
struct LineFormat {
  std::string name;
  /// Gives no field for a line that is no row, and the whole of one that it cannot part.
  std::function<void(std::string_view line, std::vector<std::string>& fields)> part;
  std::vector<std::string> headings{};
};

/// Zeek's logs and web servers', by the start of the text.
std::optional<LineFormat> logFormatOf(std::string_view start, const Dialect& dialect);
/// For a `Dialect::separator`.
LineFormat partedBy(const std::string& separator, bool quotes);
Transcript transcribeLines(const std::filesystem::path& path, const Dialect& dialect,
                           LineFormat format);

/// What parts lines that have none of CSV's delimiters: "::", `kBlanks`, or nothing if they are one
/// column. Throws `NeedsChoice`, without naming the file, if that is in doubt.
std::string separatorOf(std::span<const std::string_view> lines);

bool isJsonLines(std::string_view start);

}  // namespace fibra::table
