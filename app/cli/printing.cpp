#include "fibra/cli/printing.hpp"

#include <algorithm>
#include <iostream>
#include <ranges>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/unicode.hpp"
#include "fibra/operations/describe/fact_writer.hpp"

namespace fibra::cli {
namespace {

constexpr std::size_t kRowsOnScreen = 20;

std::string jsonText(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Row by row, as a tree of a million objects would take a gigabyte.
void printJson(const Report& report, const std::optional<Table>& table) {
  std::cout << '{';
  for (const Fact& fact : report.facts) {
    if (!fact.key.empty()) std::cout << jsonText(fact.key) << ':' << fact.json << ',';
  }
  if (table) {
    std::cout << "\"rows\":[";
    for (std::size_t row = 0; row < table->rows; ++row) {
      nlohmann::ordered_json object;
      for (const Column& column : table->columns)
        object[column.key] = jsonOf(column.at(row), column.type);
      std::cout << (row > 0 ? "," : "")
                << object.dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    std::cout << "],";
  }
  std::cout << "\"warnings\":" << jsonText(report.warnings) << "}\n";
}

/// A terminal must not take a user's text for its own codes.
std::string onOneLine(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  return text;
}

void printColumns(const std::vector<std::vector<std::string>>& lines,
                  const std::vector<bool>& toTheRight) {
  const auto widthOf = [](const std::string& text) { return io::codePointsOf(text).size(); };
  std::vector<std::size_t> widths(toTheRight.size());
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], widthOf(line[c]));
  }
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) {
      const std::string blank(
          toTheRight[c] || c + 1 < line.size() ? widths[c] - widthOf(line[c]) : 0, ' ');
      std::cout << (c > 0 ? "  " : "")
                << onOneLine(toTheRight[c] ? blank + line[c] : line[c] + blank);
    }
    std::cout << '\n';
  }
}

void printFacts(const Report& report) {
  std::vector<std::vector<std::string>> lines;
  for (const Fact& fact : report.facts) {
    if (fact.text.empty() || fact.section == Section::Options) continue;
    std::string label = fact.label;
    for (const auto line : std::views::split(fact.text, '\n'))
      lines.push_back({std::exchange(label, ""), {line.begin(), line.end()}});
  }
  printColumns(lines, {false, false});
}

void printTable(const Table& table, std::size_t allRows) {
  if (!table.caption.empty()) std::cout << onOneLine(table.caption) << "\n\n";
  std::vector<std::vector<std::string>> lines(table.rows + 1);
  std::vector<bool> toTheRight;
  for (const Column& column : table.columns) {
    if (column.heading.empty()) continue;
    toTheRight.push_back(column.type >= Column::Type::Position);
    lines[0].push_back(column.heading);
    for (std::size_t row = 0; row < table.rows; ++row)
      lines[row + 1].push_back(formatDatum(column.at(row), column.type));
  }
  printColumns(lines, toTheRight);
  if (table.rows < allRows) {
    std::cout << formatted("\nThe first {} of {} rows. --top shows more, and -o writes all.\n",
                           formatCount(table.rows), formatCount(allRows));
  }
}

}  // namespace

void print(const Request& request, const Outcome& outcome, const Job& job) {
  for (const std::string& warning : outcome.report.warnings)
    std::cerr << "Warning: " << warning << '\n';
  std::optional<Table> table;
  if (outcome.table)
    table = inReadingOrder(*outcome.table,
                           request.top.value_or(request.json ? SIZE_MAX : kRowsOnScreen), job);
  if (request.json) {
    printJson(outcome.report, table);
  } else if (!outcome.text.empty()) {
    std::cout << outcome.text;
  } else {
    printFacts(outcome.report);
    if (table) printTable(*table, outcome.table->rows);
  }
  if (!std::cout.flush()) throw Error("The result could not be written to standard output.");
}

}  // namespace fibra::cli
