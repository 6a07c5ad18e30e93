#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// What the first rows of a text file look like: a header, data, or a wide table.
namespace fibra::table {

struct Row {
  std::size_t start = 0;
  std::size_t end = 0;
  std::vector<std::string> cells;
  std::size_t filled = 0;  ///< The cells that are not blank.
  bool quoted = false;     ///< Its first cell is.
};

bool isNumberOrTime(std::string_view cell);

/// Nothing if all is text and none of the first row's recurs below it.
std::optional<bool> isHeader(std::span<const Row> rows);

/// How many of the rows `above` have figures wherever the rows `below` have them.
std::size_t countLikeData(std::span<const Row> above, std::span<const Row> below);

/// R gives each row a name of its own, without a heading. A comma or a space may instead lie
/// within a field, so there the names must be numbers from 1, or the header quoted.
bool hasRowNames(std::span<const Row> rows, char delimiter);

/// How many rows below the header hold units or, in a wide table, remarks.
std::size_t countUnitLines(std::span<const Row> rows, bool wide);
/// By column. Empty where it has none.
std::vector<std::string> unitsIn(std::span<const Row> lines);

/// Whether the first row ends in a rising or falling series, such as years or wavelengths, that
/// heads columns of values.
bool headsWideTable(std::span<const Row> rows);

/// Whether the first row may be headings like "country,2020": its texts do not recur below it, and
/// its figures are years over columns without one.
bool mayHeadByYear(std::span<const Row> rows);

/// pandas heads unnamed columns 0, 1, 2.
bool countsColumns(const Row& row);

}  // namespace fibra::table
