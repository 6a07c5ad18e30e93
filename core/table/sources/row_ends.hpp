#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fibra/table/arrow/module.hpp"

/// Where the rows of a CSV file end.
namespace fibra::table {

struct RowEnds {
  std::size_t last = 0;  ///< Just past the last whole row.
  /// Of a quote that opens a field and is not closed, or only lines later in mid-field.
  std::size_t openQuote = std::string::npos;
  bool stray = false;  ///< It is the latter.
  /// Of the first quoted field whose lines look like rows, so that its quotes may be plain text.
  std::size_t likeRows = std::string::npos;
  /// Of the first quoted field that ends in mid-field, with \".
  std::size_t escaped = std::string::npos;
};

/// Finds the line ends that are outside quotes, and lists them in `each` if that is given. It also
/// moves an opening quote in front of any spaces before it, where Arrow takes it for one, and
/// doubles an escaped one. Rows have `delimitersInRow`, if that is known.
RowEnds findRowEnds(std::string& text, CsvSyntax syntax, std::vector<std::size_t>* each = nullptr,
                    std::size_t delimitersInRow = 0);

std::size_t countLines(std::string_view text);

}  // namespace fibra::table
