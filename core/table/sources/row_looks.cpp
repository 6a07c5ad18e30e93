#include "fibra/table/sources/row_looks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/label_kind.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

/// Figures that rise or fall. A `Short` one may do so by chance.
enum class Series { None, Short, Long, Even, Years, Dates };

bool isYear(double x) { return x >= 1800 && x <= 2200 && x == std::floor(x); }

bool readsAsYear(std::string_view cell) {
  const Readings figure = numberReadings(cell);
  return cell.size() == 4 && figure.possible != 0 &&
         isYear(figure.values[std::countr_zero(figure.possible)]);
}

Series seriesIn(const Row& row, std::size_t first) {
  std::vector<double> values;
  bool dates = false;
  for (std::size_t c = first; c < row.cells.size() && isNumberOrTime(row.cells[c]); ++c) {
    Readings figure = numberReadings(row.cells[c]);
    dates = figure.possible == 0;
    if (dates) figure = static_cast<const Readings&>(timeReadings(row.cells[c]));
    values.push_back(figure.values[std::countr_zero(figure.possible)]);
  }
  const auto never = [&](auto holds) {
    return std::ranges::adjacent_find(values, holds) == values.end();
  };
  if (values.size() < 2 || !(never(std::greater_equal()) || never(std::less_equal())))
    return Series::None;
  if (dates) return Series::Dates;
  if (std::ranges::all_of(values, isYear)) return Series::Years;
  const double step = values[1] - values[0];
  const auto isUneven = [&](double a, double b) {
    return std::abs(b - a - step) > 1e-6 * std::abs(step);
  };
  if (values.size() > 2 && never(isUneven)) return Series::Even;
  constexpr std::size_t kTooLongForChance = 8;
  return values.size() >= kTooLongForChance ? Series::Long : Series::Short;
}

}  // namespace

bool isNumberOrTime(std::string_view cell) {
  return numberReadings(cell).possible != 0 || timeReadings(cell).possible != 0;
}

std::optional<bool> isHeader(std::span<const Row> rows) {
  bool likeData = false;
  for (std::size_t c = 0; c < rows[0].cells.size(); ++c) {
    const std::string& first = rows[0].cells[c];
    if (isMissing(first)) continue;
    std::size_t figures = 0;
    std::size_t texts = 0;
    for (const Row& row : rows.subspan(1)) {
      if (c >= row.cells.size() || isMissing(row.cells[c]) || row.cells == rows[0].cells) continue;
      ++(isNumberOrTime(row.cells[c]) ? figures : texts);
      likeData = likeData || row.cells[c] == first;
    }
    if (isNumberOrTime(first)) {
      likeData = true;
    } else if (figures > 2 * texts) {
      return true;
    }
  }
  return likeData ? std::optional(false) : std::nullopt;
}

std::size_t countLikeData(std::span<const Row> above, std::span<const Row> below) {
  std::vector<std::size_t> figures;
  for (std::size_t c = 0; !above.empty() && !below.empty() && c < below[0].cells.size(); ++c) {
    const auto count = std::ranges::count_if(below, [&](const Row& row) {
      return c < row.cells.size() && isNumberOrTime(row.cells[c]);
    });
    if (2 * count > std::ssize(below)) figures.push_back(c);
  }
  if (figures.empty()) return 0;
  return std::ranges::count_if(above, [&](const Row& row) {
    return 2 * row.cells.size() > below[0].cells.size() &&
           std::ranges::all_of(figures, [&](std::size_t c) {
             return c < row.cells.size() && !row.cells[c].empty() &&
                    (isNumberOrTime(row.cells[c]) || isMissing(row.cells[c]));
           });
  });
}

bool hasRowNames(std::span<const Row> rows, char delimiter) {
  std::set<std::string_view> names;
  bool numbered = true;
  for (const Row& row : rows.subspan(1)) {
    names.insert(row.cells[0]);
    numbered = numbered && row.cells[0] == std::to_string(names.size());
  }
  return names.size() + 1 == rows.size() &&
         (numbered || rows[0].quoted || (delimiter != ',' && delimiter != ' '));
}

std::size_t countUnitLines(std::span<const Row> rows, bool wide) {
  constexpr std::size_t kMostLines = 4;
  const auto isUnitCell = [](const std::string& cell) {
    const bool bracketed = cell.size() > 1 && ((cell.front() == '[' && cell.back() == ']') ||
                                               (cell.front() == '(' && cell.back() == ')'));
    return cell.empty() || cell == "-" || isUnit(cell) || (bracketed && !isNumberOrTime(cell));
  };
  const std::vector<std::string>& data = rows.back().cells;
  const auto isAside = [&](const Row& row) {
    // A remark stands alone above a matrix's numbered rows.
    if (wide && row.filled == 1 && !row.cells[0].empty() && !isNumberOrTime(row.cells[0]) &&
        isNumberOrTime(data[0]))
      return true;
    // Dashes alone mean missing values, except in a row without a name.
    bool aboveNumber = wide && row.cells[0].empty() && row.filled > 0;
    for (std::size_t c = 0; c < std::min(row.cells.size(), data.size()); ++c)
      aboveNumber = aboveNumber || (!isMissing(row.cells[c]) && isNumberOrTime(data[c]));
    const bool titled = lowerCase(row.cells[0]) == "unit" || lowerCase(row.cells[0]) == "units";
    return aboveNumber && std::ranges::none_of(row.cells, isNumberOrTime) &&
           (titled || std::ranges::all_of(row.cells, isUnitCell));
  };
  std::size_t count = 0;
  while (count < kMostLines && count + 2 < rows.size() && isAside(rows[count + 1])) ++count;
  return count;
}

std::vector<std::string> unitsIn(std::span<const Row> lines) {
  std::vector<std::string> units;
  for (const Row& row : lines) {
    units.resize(std::max(units.size(), row.cells.size()));
    for (std::size_t c = 0; c < row.cells.size(); ++c) {
      if (units[c].empty()) units[c] = isUnit(row.cells[c]) ? row.cells[c] : unitIn(row.cells[c]);
    }
  }
  return units;
}

bool headsWideTable(std::span<const Row> rows) {
  const std::span<const std::string> cells = rows[0].cells;
  const std::size_t first = std::ranges::find_if(cells, isNumberOrTime) - cells.begin();
  const auto fitsSeries = [](const std::string& cell) {
    return cell.empty() || isNumberOrTime(cell);
  };
  if (rows.size() < 2 || !std::ranges::all_of(cells.subspan(first), fitsSeries)) return false;
  const Series series = seriesIn(rows[0], first);
  if (series == Series::None || (first == 0 && series != Series::Years)) return false;
  if (cells[0].empty() && !rows[1].cells[0].empty()) return true;
  const auto isAlike = [&](const Row& row) { return seriesIn(row, first) == series; };
  return series != Series::Short &&
         (!std::ranges::all_of(rows.subspan(1), isAlike) || isHeader(rows) == true);
}

bool mayHeadByYear(std::span<const Row> rows) {
  const std::vector<std::string>& first = rows[0].cells;
  const auto years = std::ranges::count_if(first, readsAsYear);
  if (rows.size() < 2 || years == 0 || years == std::ssize(first)) return false;
  for (std::size_t c = 0; c < first.size(); ++c) {
    const bool year = readsAsYear(first[c]);
    const auto isAlike = [&](const Row& row) {
      return c < row.cells.size() && (year ? readsAsYear(row.cells[c]) : row.cells[c] == first[c]);
    };
    if ((!year && isNumberOrTime(first[c])) || std::ranges::any_of(rows.subspan(1), isAlike))
      return false;
  }
  return true;
}

bool countsColumns(const Row& row) {
  std::size_t next = 0;
  return row.cells.size() > 2 && std::ranges::all_of(row.cells, [&](const std::string& cell) {
           return cell == std::to_string(next++);
         });
}

}  // namespace fibra::table
