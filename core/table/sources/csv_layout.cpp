#include "fibra/table/sources/csv_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/read.hpp"
#include "fibra/io/text/text_input.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/sources/line_formats.hpp"
#include "fibra/table/sources/row_ends.hpp"
#include "fibra/table/sources/row_looks.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kRowsExamined = 200;
constexpr std::size_t kMostDetails = 20;

/// The first rows that are not blank, as one delimiter parts them.
struct Parting {
  CsvSyntax syntax;
  std::vector<Row> rows{};
  std::size_t width = 0;  ///< The commonest number of fields.
  double share = 0;       ///< Of the rows that have so many, if that is more than one.
};

Parting part(std::string_view whole, CsvSyntax syntax) {
  std::string text(whole);
  std::vector<std::size_t> ends;
  findRowEnds(text, syntax, &ends);
  Parting parting{syntax};
  std::map<std::size_t, std::size_t> rowsByWidth;
  for (std::size_t k = 0; k < ends.size() && parting.rows.size() < kRowsExamined; ++k) {
    Row row{k == 0 ? 0 : ends[k - 1], ends[k], {}};
    const std::string_view line = std::string_view(text).substr(row.start, row.end - row.start);
    if (std::cmp_greater_equal(std::ranges::count(line, syntax.delimiter), kMostColumns))
      throw Error(formatted("a table can have at most {} columns.", formatCount(kMostColumns)));
    row.quoted = line.starts_with('"');
    row.cells = arrowModule().splitRow(line, syntax);
    for (std::string& cell : row.cells) {
      cell = std::string(cleaned(cell));
      row.filled += cell.empty() ? 0 : 1;
    }
    if (row.filled == 0) continue;
    if (!line.starts_with('#') || row.cells.size() > 1) ++rowsByWidth[row.cells.size()];
    parting.rows.push_back(std::move(row));
  }
  // Titles are narrow, and may outnumber the rows of a short table.
  std::size_t most = 0;
  for (const auto& [width, rows] : rowsByWidth) {
    const bool endsTable = width == parting.rows.back().cells.size() && parting.width == 1;
    // An instrument's settings, in two columns, may outnumber the rows of its matrix.
    const bool dwarfs = width == parting.rows.back().cells.size() && width > 2 * parting.width &&
                        parting.width == 2 && rows > 2;
    if (rows >= most || dwarfs || (endsTable && rows > 1 && 4 * rows > most)) {
      most = rows;
      parting.width = width;
    }
  }
  if (parting.width > 1)
    parting.share = static_cast<double>(most) / static_cast<double>(parting.rows.size());
  return parting;
}

/// Of two that part the rows equally well, the one that is rarer within cells wins.
Parting bestParting(std::string_view text, std::optional<char> delimiter, const Dialect& dialect) {
  const bool backslash = dialect.escape == Escape::Backslash;
  Parting best = part(text, {delimiter.value_or(','), dialect.quotes, backslash});
  for (const char other : delimiter ? std::string_view() : "|;\t") {
    if (text.find(other) == std::string_view::npos) continue;
    Parting parting = part(text, {other, dialect.quotes, backslash});
    if (parting.share > 0 && parting.share >= best.share) best = std::move(parting);
  }
  return best;
}

std::string headingOf(std::string_view cell, std::size_t column) {
  if (column == 0 && cell.starts_with("# ")) cell.remove_prefix(2);
  return std::string(cell);
}

/// The row that holds most of the names, if any does.
std::optional<std::size_t> rowNaming(const Parting& parting, std::span<const std::string> named) {
  std::set<std::string> wanted;
  for (const std::string& name : named) {
    if (!std::ranges::all_of(name, isDigit)) wanted.insert(folded(name));
  }
  std::optional<std::size_t> best;
  std::pair<std::size_t, std::size_t> bestScore{1, 0};
  for (std::size_t k = 0; k < parting.rows.size() && !wanted.empty(); ++k) {
    const Row& row = parting.rows[k];
    if (row.cells.size() + 1 < parting.width) continue;
    std::set<std::string> missing = wanted;
    for (std::size_t c = 0; c < row.cells.size(); ++c)
      missing.erase(folded(headingOf(row.cells[c], c)));
    // Only a title's row is passed over for a fuller one: the data may hold a name too.
    const std::pair score(wanted.size() - missing.size(),
                          2 * row.filled > parting.width ? parting.width : row.filled);
    if (score > bestScore) {
      best = k;
      bestScore = score;
    }
  }
  return best;
}

/// A header may lack a heading for R's row names, or for the blank after a closing delimiter.
std::size_t firstRowOfTable(const Parting& parting) {
  const std::span<const Row> rows = parting.rows;
  std::size_t fullest = 0;
  for (const Row& row : rows) {
    if (row.cells.size() == parting.width) fullest = std::max(fullest, row.filled);
  }
  const auto isFull = [&](const Row& row) {
    const std::size_t unnamedIndex = row.cells[0].empty() ? 1 : 0;
    return row.cells.size() + 1 >= parting.width && 2 * (row.filled + unnamedIndex) > fullest;
  };
  const std::size_t first = std::ranges::find_if(rows, isFull) - rows.begin();
  // Details of the export can look like rows. They are narrower, or stand apart from the header.
  for (std::size_t k = first + 1; k < std::min(rows.size(), first + kMostDetails); ++k) {
    const bool setOff =
        rows[k].start != rows[k - 1].end || rows[k].filled > rows[k - 1].cells.size();
    if (setOff && rows[k].filled == fullest && isHeader(rows.subspan(k)) == true &&
        std::ranges::none_of(rows[k].cells, isNumberOrTime)) {
      // Below rows of data, it is one more that holds a word where a number belongs.
      const std::size_t data = countLikeData(rows.subspan(first, k - first), rows.subspan(k + 1));
      return data > 1 && 2 * data >= k - first ? first : k;
    }
  }
  return first % rows.size();
}

std::vector<std::string> headingsOf(std::span<const Row> rows, std::size_t width, char delimiter,
                                    std::vector<std::string>& notes) {
  std::vector<std::string> headings = rows[0].cells;
  headings[0] = headingOf(headings[0], 0);
  while (headings.size() > width && headings.back().empty()) headings.pop_back();
  if (headings.size() + 1 != width) return headings;
  const auto fillsLast = [&](const Row& row) {
    return row.cells.size() == width && !row.cells.back().empty();
  };
  if (std::ranges::none_of(rows, fillsLast)) {
    headings.emplace_back();
  } else if (std::ranges::any_of(rows.subspan(1),
                                 [&](const Row& row) { return row.cells.size() < width; })) {
    return headings;
  } else if (!hasRowNames(rows, delimiter)) {
    throw Error(formatted(
        "each row has {} fields, not {} as the header has. If the first are R's row names, give "
        "them a heading, as write.table does with col.names=NA.",
        width, headings.size()));
  } else {
    headings.emplace(headings.begin());
    notes.emplace_back(
        "the header is one field short, so the first column is taken for row names.");
  }
  return headings;
}

}  // namespace

CsvLayout findLayout(std::string_view text, const Dialect& dialect,
                     std::span<const std::string> named, bool wide) {
  const std::string_view whole = text;
  for (std::size_t k = 0; k < dialect.skip.value_or(0) && !text.empty(); ++k) io::takeLine(text);
  // Excel's way to declare the delimiter.
  std::optional<char> delimiter = dialect.delimiter;
  if (text.size() > 5 && lowerCase(text.substr(0, 4)) == "sep=" && text[4] != '"' &&
      text[4] != '\n') {
    delimiter = delimiter.value_or(text[4]);
    io::takeLine(text);
  }
  const Parting parting = bestParting(text, delimiter, dialect);
  if (parting.rows.empty()) throw Error("there is no table in it.");

  const std::optional naming = dialect.header == false ? std::nullopt : rowNaming(parting, named);
  if (!delimiter && !naming && parting.width <= 1) {
    std::vector<std::string_view> lines;
    for (const Row& row : parting.rows) {
      if (text[row.start] != '#')
        lines.push_back(cleaned(text.substr(row.start, row.end - row.start)));
    }
    if (std::string separator = lines.empty() ? "" : separatorOf(lines); !separator.empty())
      return {.separator = std::move(separator)};
  }
  const std::size_t first = dialect.skip ? 0 : naming.value_or(firstRowOfTable(parting));
  const bool isNamed = naming.value_or(SIZE_MAX) == first;
  const std::span rows = std::span(parting.rows).subspan(first);
  const bool series = dialect.header != false && headsWideTable(rows);
  // The corner of a matrix is often blank.
  const bool headed = isNamed || series || (wide && rows[0].cells[0].empty());
  const std::optional<bool> header = dialect.header ? dialect.header
                                     : headed       ? true
                                                    : isHeader(rows);
  // Under a lone heading, commas are part of the cells.
  if (!delimiter && parting.syntax.delimiter == ',' && parting.width > 1 && header != false &&
      rows[0].cells.size() == 1) {
    Dialect unparted = dialect;
    unparted.delimiter = '\t';
    return findLayout(whole, unparted, named, wide);
  }
  if (wide && !dialect.header && header == false) {
    throw NeedsChoice("the first row may be the columns' headings, or values. Say which.",
                      "header");
  }
  if (!dialect.header && header == false && mayHeadByYear(rows)) {
    throw NeedsChoice("the first row may be data, or a header with a year in it. Say which.",
                      "header");
  }
  const std::size_t line = countLines(whole.substr(0, whole.size() - text.size() + rows[0].start));
  const std::span above = std::span(parting.rows).first(first);
  const std::size_t data = countLikeData(above, rows.subspan(header == false ? 0 : 1));
  // Where no header follows, a row that is mostly blank is no likelier a title than data.
  const bool sparseData =
      header == false && std::ranges::any_of(above, [&](const Row& row) {
        return row.cells.size() == parting.width && !row.cells[0].starts_with('#');
      });
  if (sparseData || (data > 0 && (!isNamed || (data == first && data > 1)))) {
    throw NeedsChoice(
        formatted("the table seems to start at line {}, but rows above it look like data. Say how "
                  "many lines stand above the table.",
                  line + 1),
        "skip",
        {{"0", "It starts at line 1"},
         {std::to_string(line), formatted("It starts at line {}", line + 1)}});
  }
  const std::size_t width = std::max<std::size_t>(parting.width, 1);
  CsvLayout layout{
      parting.syntax,
      std::vector<std::string>(width),
      whole.size() - text.size() + (header == false ? rows[0].start : rows[0].end),
      !wide && (!header || (!dialect.header &&
                            (series ? !isNamed : header == false && countsColumns(rows[0])))),
      {},
      series};
  if (first > 0) {
    layout.notes.push_back(formatted(
        "the table starts at line {}. What stands above it was taken for a title.", line + 1));
  }
  if (header != false) {
    layout.headings = headingsOf(rows, width, parting.syntax.delimiter, layout.notes);
    if (const std::size_t count = countUnitLines(rows, wide || series); count > 0) {
      layout.dataStart = whole.size() - text.size() + rows[count].end;
      layout.units = unitsIn(rows.subspan(1, count));
      layout.notes.push_back(formatted("{} below the header taken for units.",
                                       formatCount(count, "line was", "lines were")));
    }
  } else if (!dialect.header) {
    layout.notes.emplace_back("the first row looks like data, so there is taken to be no header.");
  }
  return layout;
}

}  // namespace fibra::table
