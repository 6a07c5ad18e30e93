#include "fibra/records/table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/tensor/ranking.hpp"

namespace fibra {
namespace {

/// The place of each row's text among the column's texts.
std::vector<double> textRanks(const Column& column, std::size_t rows) {
  std::vector<std::pair<std::string, std::size_t>> texts(rows);
  for (std::size_t row = 0; row < rows; ++row)
    texts[row] = {lowerCase(formatDatum(column.at(row), column.type)), row};
  std::ranges::sort(texts);
  std::vector<double> ranks(rows);
  for (std::size_t k = 1; k < rows; ++k)
    ranks[texts[k].second] =
        ranks[texts[k - 1].second] + (texts[k].first != texts[k - 1].first ? 1 : 0);
  return ranks;
}

}  // namespace

void Table::add(Column column) {
  while (std::ranges::count(columns, column.key, &Column::key) > 0)
    column.key += formatted(" {}", columns.size() + 1);
  columns.push_back(std::move(column));
}

void Table::addLabels(const Mode& mode, std::size_t position,
                      const std::function<Index(std::size_t)>& index) {
  add({.key = mode.title(position),
       .heading = mode.title(position),
       .type = mode.labels ? Column::Type::Label : Column::Type::Position,
       .at = [mode, index](std::size_t row) { return mode.label(index(row)); },
       .rank = index,
       .vocabulary = mode.labels});
}

Table tableOf(std::vector<Column> columns, TableRows rows) {
  Table table{rows.size(), std::move(columns)};
  const auto held = std::make_shared<const TableRows>(std::move(rows));
  for (std::size_t c = 0; c < table.columns.size(); ++c)
    table.columns[c].at = [held, c](std::size_t row) { return (*held)[row].at(c); };
  return table;
}

std::vector<std::size_t> sortRows(const Table& table, RowOrder order, std::size_t most,
                                  const Job& job) {
  const Column& column = table.columns.at(order.column);
  const bool byText = !column.rank && !column.holdsNumbers();
  const std::vector<double> texts = byText ? textRanks(column, table.rows) : std::vector<double>();
  const auto rankOf = [&](std::size_t row) -> double {
    if (byText || column.rank) return byText ? texts[row] : column.rank(row);
    const Datum datum = column.at(row);
    return std::holds_alternative<double>(datum) ? std::get<double>(datum) : NAN;
  };
  const auto score = [&](std::size_t row) {
    job.throwIfStopped();  // A row can take long.
    const double rank = rankOf(row);
    return std::isnan(rank) ? -HUGE_VAL : order.falling ? rank : -rank;
  };
  return highestOf(table.rows, std::min(most, table.rows), score, job);
}

Table selectRows(const Table& table, std::vector<std::size_t> rows) {
  Table selected = table;
  selected.rows = rows.size();
  const auto redirect =
      [shared = std::make_shared<const std::vector<std::size_t>>(std::move(rows))](auto& read) {
        if (read)
          read = [shared, original = read](std::size_t row) { return original((*shared)[row]); };
      };
  for (Column& column : selected.columns) {
    redirect(column.at);
    redirect(column.rank);
  }
  redirect(selected.place);
  return selected;
}

Table inReadingOrder(const Table& table, std::size_t most, const Job& job) {
  Table first = table.order ? selectRows(table, sortRows(table, *table.order, most, job)) : table;
  first.rows = std::min(first.rows, most);
  first.order.reset();
  return first;
}

std::string formatDatum(const Datum& datum, Column::Type type) {
  if (const auto* text = std::get_if<std::string>(&datum)) return *text;
  if (std::holds_alternative<std::monostate>(datum)) return {};
  const double value = std::get<double>(datum);
  const double size = std::abs(value);
  if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf";
  if (type == Column::Type::Truth) return value != 0 ? "yes" : "no";
  if (type == Column::Type::Share) return formatted("{:.1f}%", 100 * value);
  if (type == Column::Type::Seconds) return formatTime(value);
  if (type == Column::Type::Exact && (value != std::trunc(value) || size >= 1e15))
    return formatted("{}", value);
  return formatNumber(size >= 1e4 && size < 1e12 ? std::round(value) : value, 4);
}

}  // namespace fibra
