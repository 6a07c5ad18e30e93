#pragma once

#include <span>
#include <string>
#include <vector>

#include "fibra/table/arrow/module.hpp"
#include "fibra/table/spec.hpp"

namespace fibra::table {

inline constexpr std::size_t kMostColumns = 100'000;

/// How a table lies in a text file.
struct CsvLayout {
  CsvSyntax syntax{};
  std::vector<std::string> headings{};  ///< One for each column; blank without a header.
  std::size_t dataStart = 0;            ///< In the text.
  bool headerIsGuess = false;
  std::vector<std::string> notes{};
  bool headsWideTable = false;
  std::vector<std::string> units{};  ///< By column, from a line below the header.
  std::string separator{};           ///< Set alone, if this parts the fields and no delimiter does.
};

/// From the start of the text, following `dialect` where that is set. A row that holds the `named`
/// columns is the header. Throws, without naming the file, if the text holds no table.
/// `wide`: it is known to be a wide table.
CsvLayout findLayout(std::string_view text, const Dialect& dialect,
                     std::span<const std::string> named, bool wide);

}  // namespace fibra::table
