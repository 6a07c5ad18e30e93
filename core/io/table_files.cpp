#include "fibra/io/table_files.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/number_text.hpp"
#include "fibra/io/text/text_output.hpp"

namespace fibra {
namespace {

std::string_view orderMarkFor(const Table& table) {
  const auto needsMark = [&](const Column& column) {
    if (needsByteOrderMark(column.key)) return true;
    if (column.vocabulary) return std::ranges::any_of(*column.vocabulary, needsByteOrderMark);
    for (std::size_t row = 0; column.type == Column::Type::Label && row < table.rows; ++row) {
      if (needsByteOrderMark(formatDatum(column.at(row), column.type))) return true;
    }
    return false;
  };
  return std::ranges::any_of(table.columns, needsMark) ? kByteOrderMark : "";
}

std::string headingLine(const Table& table, char separator) {
  std::string line;
  for (const Column& column : table.columns) {
    const bool plain =
        column.key.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
    if (&column != table.columns.data()) line += separator;
    line += plain ? column.key : csvText(column.key);
  }
  return line + '\n';
}

void appendFields(std::string& line, const Table& table, std::size_t row, char separator) {
  for (const Column& column : table.columns) {
    if (&column != table.columns.data()) line += separator;
    const Datum datum = column.at(row);
    if (const auto* text = std::get_if<std::string>(&datum)) {
      line += column.type == Column::Type::Word || column.type == Column::Type::Position
                  ? *text
                  : csvText(*text);
    } else if (const auto* number = std::get_if<double>(&datum)) {
      // The shortest text of 100000 is 1e+05.
      const bool whole = *number > 0 && *number < 0x1p63 && *number == std::floor(*number) &&
                         (*number < 1e15 || column.type == Column::Type::Count);
      whole ? io::append(line, static_cast<std::uint64_t>(*number)) : io::append(line, *number);
    }
  }
}

}  // namespace

void writeTableText(const Table& table, const std::filesystem::path& path, char separator,
                    const Job& job) {
  const Table ordered = inReadingOrder(table, SIZE_MAX, job);
  const auto write = [&](io::TextOutput& output) {
    output.write(orderMarkFor(table));
    output.write(headingLine(table, separator));
    output.writeLines(ordered.rows, [&](std::size_t row, std::string& line) {
      appendFields(line, ordered, row, separator);
    });
  };
  io::writeTexts(std::array{io::TextFile{path, write}}, job);
}

std::string tableText(const Table& table, char separator) {
  std::string text = headingLine(table, separator);
  for (std::size_t row = 0; row < table.rows; ++row) {
    appendFields(text, table, row, separator);
    text += '\n';
  }
  return text;
}

std::string tableCsv(const Table& table) {
  return std::string(orderMarkFor(table)) + tableText(table);
}

}  // namespace fibra
