#include "fibra/gui/views/list_view.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fibra/gui/plots/chart.hpp"

namespace fibra::gui {
namespace {

constexpr double kListRowHeight = 22;
constexpr double kListMargin = 14;
constexpr double kListGap = 16;
constexpr double kLeastBar = 70;
constexpr double kMostBar = 240;
constexpr std::size_t kMeasuredRows = 40;

QString textOf(const std::variant<double, QString>& cell) {
  const double* number = std::get_if<double>(&cell);
  if (number == nullptr) return std::get<QString>(cell);
  const double size = std::abs(*number);
  return numberText(size >= 1e4 && size < 1e12 ? std::round(*number) : *number, 4);
}

struct Column {
  double left = 0;
  double width = 0;
  bool numeric = false;
};

/// The columns take the room that their first rows need. The last one is for the bars.
std::vector<Column> layOut(const Numbers& table, double room) {
  std::vector<Column> columns;
  double needed = 2 * kListMargin + kLeastBar;
  for (const QString& heading : table.headings) {
    Column column{0, textWidth(heading, TextStyle::Heading)};
    for (std::size_t k = 0; k < std::min(table.rows.size(), kMeasuredRows); ++k) {
      const auto& cell = table.rows[k][columns.size()];
      column.width = std::max(column.width, textWidth(textOf(cell), TextStyle::Normal) + 8);
      column.numeric = column.numeric || std::holds_alternative<double>(cell);
    }
    column.width = std::ceil(std::clamp(column.width, 40.0, 220.0));
    needed += column.width + kListGap;
    columns.push_back(column);
  }
  // Where they do not fit, the widest labels give way first.
  while (needed > room) {
    const auto widest = std::ranges::max_element(
        columns, {}, [](const Column& each) { return each.numeric ? 0 : each.width; });
    if (widest->numeric || widest->width < 90) break;
    widest->width -= 4;
    needed -= 4;
  }
  columns.push_back({0, std::clamp(room - needed + kLeastBar, kLeastBar, kMostBar)});
  double left = kListMargin;
  for (Column& column : columns) column.left = std::exchange(left, left + column.width + kListGap);
  return columns;
}

void write(Drawing& drawing, const QString& text, const Column& column, double y,
           const QColor& colour, TextStyle style) {
  drawing.add(Label{fitted(text, column.width + kListGap - 6, style),
                    {column.left + (column.numeric ? column.width : 0), y},
                    column.numeric ? kLeftOf : kRightOf,
                    colour,
                    style});
}

double barOf(const List& list, const Numbers::Row& row) {
  const double* value = std::get_if<double>(&row[list.barColumn]);
  return value != nullptr && std::isfinite(*value) ? *value : 0;
}

void addRow(Figure& figure, const List& list, std::size_t k, const QRectF& line,
            const std::vector<Column>& columns, const Scale& bars, const Theme& theme) {
  const Numbers::Row& row = list.table.rows[k];
  Hit hit{{}, line.adjusted(2, 1, -2, -1), list.picks[k]};
  for (qsizetype c = 0; c < std::ssize(row); ++c) {
    const QString text = textOf(row[c]);
    write(figure.drawing, text, columns[c], line.center().y(), theme.text, TextStyle::Normal);
    hit.facts.emplace_back(list.table.headings[c], text);
  }
  const double value = barOf(list, row);
  figure.drawing.fill(
      QRectF(QPointF(bars.pixel(0), line.top() + 5), QPointF(bars.pixel(value), line.bottom() - 5))
          .normalized(),
      theme.series(value < 0 ? 1 : 0));
  figure.probes.push_back({line, [hit](QPointF) { return hit; }});
}

}  // namespace

List List::ofCells(QString caption, const std::vector<ModeAxis>& axes, const QStringList& others,
                   qsizetype bar) {
  List list{.caption = std::move(caption), .barColumn = axes.size() + bar};
  for (const ModeAxis& axis : axes) list.table.headings << axis.title;
  list.table.headings << others;
  return list;
}

void List::addCell(const std::vector<ModeAxis>& axes, std::span<const Index> cell,
                   const Numbers::Row& values) {
  Numbers::Row& row = table.rows.emplace_back();
  for (const ModeAxis& axis : axes) row.emplace_back(axis.plainLabel(cell[row.size()]));
  row.insert(row.end(), values.begin(), values.end());
  picks.push_back({.place = placeOf(cell)});
}

Task ListView::listing(const QJsonArray& request, std::function<List(const Job&)> make) {
  if (!isNew(request)) return {};
  list_.reset();
  return [this, make = std::move(make)](const Job& job) -> Completion {
    auto list = std::make_shared<List>();
    try {
      *list = make(job);
    } catch (const Error& error) {
      list->caption = qt(error.what());
    }
    return [this, list] { list_ = list; };
  };
}

Figure ListView::figure(const Frame& frame) const {
  if (!list_) return {};
  const List& list = *list_;
  const auto& rows = list.table.rows;
  if (rows.empty()) return messageFigure(frame, list.caption);
  const Theme& theme = frame.theme;
  const QStringList caption = wrapped(list.caption, frame.size.width() - 2 * kListMargin);
  const QRectF header(0, 0, frame.size.width(), 17.0 * static_cast<double>(caption.size()) + 38);
  std::vector<Column> columns = layOut(list.table, frame.size.width());
  Figure figure;
  figure.extent = {columns.back().left + columns.back().width + kListMargin - 1,
                   header.height() + kListRowHeight * rows.size() + 4};
  for (Column& column : columns) column.left -= frame.scroll.x();
  figure.probes.push_back({header, [](QPointF) { return std::nullopt; }});

  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](const auto& row) { return barOf(list, row); });
  const auto [low, high] = rangeWithZero(values);
  const Scale bars{low, high, columns.back().left, columns.back().left + columns.back().width};
  for (auto k = static_cast<std::size_t>(frame.scroll.y() / kListRowHeight); k < rows.size(); ++k) {
    const QRectF line(0, header.height() + kListRowHeight * k - frame.scroll.y(), header.width(),
                      kListRowHeight);
    if (line.top() > frame.size.height()) break;
    const bool selected = selection().meets(list.picks[k].place);
    if (selected || k % 2 == 1) figure.drawing.fill(line, selected ? theme.selection : theme.panel);
    addRow(figure, list, k, line, columns, bars, theme);
  }

  figure.drawing.fill(header, theme.page);
  figure.drawing.fill({0, header.bottom() - 1, header.width(), 1}, theme.rule);
  for (qsizetype k = 0; k < caption.size(); ++k) {
    figure.drawing.add(
        Label{caption[k], {kListMargin, 14 + 17.0 * k}, kRightOf, theme.muted, TextStyle::Normal});
  }
  for (qsizetype c = 0; c < list.table.headings.size(); ++c) {
    write(figure.drawing, list.table.headings[c], columns[c], header.bottom() - 14, theme.text,
          TextStyle::Heading);
  }
  return figure;
}

}  // namespace fibra::gui
