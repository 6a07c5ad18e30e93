#include "fibra/gui/views/component_rows.hpp"

#include <algorithm>
#include <cmath>

namespace fibra::gui {
namespace {

constexpr double kLineHeight = 26;
constexpr double kRowHeight = 108;
constexpr double kHeadingWidth = 150;
constexpr double kColumnGap = 20;
constexpr std::size_t kMostBins = 400;
constexpr double kSecondLine = 15;

/// A title that is too wide gives its bins, "(hour of day)", a line of their own.
QStringList titleLines(const QString& title, double width) {
  const qsizetype bins = title.lastIndexOf(" (");
  if (bins <= 0 || textWidth(title, TextStyle::Heading) <= width)
    return {fitted(title, width, TextStyle::Heading)};
  return {fitted(title.left(bins), width, TextStyle::Heading),
          fitted(title.mid(bins + 1), width, TextStyle::Normal)};
}

}  // namespace

Summaries summarize(const Subject& model, Summaries known, const Job& job) {
  if (known) return known;
  auto summaries = std::make_shared<std::vector<FactorSummary>>();
  for (const Matrix& factor : model.factors())
    summaries->push_back(summarizeFactor(factor, kMostBins, kTopLoadings, job));
  return summaries;
}

struct ComponentRows::Column {
  LoadingStyle style;
  double labelWidth;
  double left = 0;
  double right = 0;

  double leastWidth() const {
    return style == LoadingStyle::Curve  ? 150
           : style == LoadingStyle::Bars ? 92
                                         : std::min(labelWidth, 90.0) + 50;
  }
  double stretch() const {
    return style == LoadingStyle::Curve ? 5 : style == LoadingStyle::Bars ? 1.5 : 1;
  }
};

Control ComponentRows::styleControl() const {
  return control("show", "Show", {"profiles and top labels", "top labels only"});
}

LoadingStyle ComponentRows::styleOf(std::size_t mode) const {
  return chosen("show", 2) == 1 ? LoadingStyle::TopList : styleFor(subject()->axes[mode]);
}

QString ComponentRows::titleOf(std::size_t component) const {
  const auto& names = subject()->item.annotations.componentNames;
  return component < names.size() && !names[component].empty()
             ? qt(names[component])
             : numberedTitle(subject()->item, component);
}

bool ComponentRows::isSelected(std::size_t component) const {
  return selection().componentOf(subject()->item) == component;
}

LoadingPlot ComponentRows::plotOf(std::size_t component, std::size_t mode) const {
  const Summaries all = summaries();
  LoadingPlot plot{component, mode, subject()->axes[mode], styleOf(mode), {all, &(*all)[mode]}};
  if (const auto index = selection().indexIn(mode))
    plot.marked = {*index, subject()->factors()[mode](*index, component)};
  return plot;
}

std::vector<ComponentRows::Column> ComponentRows::layOut(const Frame& frame) const {
  std::vector<Column> columns;
  double spare = frame.size.width() - kHeadingWidth;
  double stretch = 0;
  for (const ModeAxis& axis : subject()->axes) {
    columns.push_back({styleOf(columns.size()), axis.kind == ModeKind::Dates
                                                    ? textWidth("28 May 2000")
                                                    : axis.labelWidth()});
    spare -= columns.back().leastWidth() + kColumnGap;
    stretch += columns.back().stretch();
  }
  double left = kHeadingWidth - frame.scroll.x();
  for (Column& column : columns) {
    column.left = left;
    column.right =
        left + std::floor(column.leastWidth() + std::max(spare, 0.0) * column.stretch() / stretch);
    left = column.right + kColumnGap;
  }
  return columns;
}

void ComponentRows::addHeading(Figure& figure, const QRectF& area, std::size_t component,
                               const Theme& theme) const {
  const Heading heading = headingOf(component);
  double y = area.top() + 8;
  const auto addLine = [&](const QString& text, const QColor& colour, TextStyle style) {
    figure.drawing.add(
        Label{fitted(text, area.width(), style), {area.left(), y}, kRightOf, colour, style});
    y += 17;
  };
  // A long name takes a second line.
  const QStringList title = wrapped(titleOf(component), area.width(), TextStyle::Heading);
  addLine(title.first(), theme.text, TextStyle::Heading);
  if (title.size() > 1) addLine(title.mid(1).join(' '), theme.text, TextStyle::Heading);
  for (const QString& line : heading.lines) addLine(line, theme.muted, TextStyle::Tick);
  if (heading.bar)
    figure.drawing.fill({area.left(), y - 5, 100 * *heading.bar, 5}, theme.component(component));
  figure.probes.push_back(
      {area, [hit = Hit{heading.facts, area, {component}}](QPointF) { return hit; }});
}

Figure ComponentRows::figure(const Frame& frame) const {
  if (!summaries()) return {};
  const std::vector<std::size_t> components = rows();
  if (components.empty()) return messageFigure(frame, excuse());
  const Theme& theme = frame.theme;
  const std::vector<Column> columns = layOut(frame);
  const QString above = caption();
  std::vector<QStringList> titles;
  titles.reserve(columns.size());
  for (const Column& column : columns) {
    titles.push_back(titleLines(subject()->axes[titles.size()].caption(),
                                column.right - column.left + kColumnGap - 6));
  }
  const bool twoLines = std::ranges::max(titles, {}, &QStringList::size).size() > 1;
  const QRectF header(0, 0, frame.size.width(),
                      kLineHeight * (above.isEmpty() ? 1 : 2) + (twoLines ? kSecondLine : 0));
  Figure figure;
  figure.extent = {columns.back().right + frame.scroll.x() + kColumnGap - 1,
                   header.height() + kRowHeight * components.size()};
  figure.probes.push_back({header, [](QPointF) { return std::nullopt; }});

  for (std::size_t k = 0; k < components.size(); ++k) {
    const std::size_t r = components[k];
    const QRectF row(0, header.height() + kRowHeight * k - frame.scroll.y(), header.width(),
                     kRowHeight);
    if (isSelected(r)) figure.selectedRow = {kRowHeight * k, row.bottom() + frame.scroll.y()};
    if (row.bottom() <= header.bottom() || row.top() > frame.size.height()) continue;
    if (isSelected(r)) {
      QColor wash = theme.selection;
      wash.setAlpha(110);
      figure.drawing.fill(row, wash);
      figure.drawing.fill({0, row.top(), 3, kRowHeight}, theme.accent);
    }
    figure.drawing.fill({0, row.bottom() - 1, row.width(), 1}, theme.panel);
    addHeading(figure, {14 - frame.scroll.x(), row.top() + 9, kHeadingWidth - 26, kRowHeight - 18},
               r, theme);
    for (std::size_t n = 0; n < columns.size(); ++n) {
      const auto& [style, labelWidth, left, right] = columns[n];
      if (r >= subject()->factors()[n].columns()) continue;
      addLoadings(figure, {left, row.top() + 9, right - left, kRowHeight - 15}, plotOf(r, n),
                  labelWidth, theme);
    }
  }

  figure.drawing.fill(header, theme.page);
  figure.drawing.fill({0, header.bottom() - 1, header.width(), 1}, theme.rule);
  const auto write = [&](const QString& text, QPointF at, double width, TextStyle style) {
    figure.drawing.add(Label{fitted(text, width, style), at, kRightOf,
                             style == TextStyle::Heading ? theme.text : theme.muted, style});
  };
  if (!above.isEmpty()) write(above, {14, 13}, header.width() - 28, TextStyle::Normal);
  const double y = header.bottom() - 15 - (twoLines ? kSecondLine : 0);
  write("Loadings along", {14 - frame.scroll.x(), y}, kHeadingWidth, TextStyle::Normal);
  for (std::size_t n = 0; n < columns.size(); ++n) {
    write(titles[n][0], {columns[n].left, y}, header.width(), TextStyle::Heading);
    if (titles[n].size() > 1)
      write(titles[n][1], {columns[n].left, y + kSecondLine}, header.width(), TextStyle::Normal);
  }
  return figure;
}

Numbers ComponentRows::numbers(const Frame& /*frame*/) const {
  Numbers numbers{{"component", "name", "weight", "mode", "label", "loading"}, {}};
  if (!summaries()) return numbers;
  const CpPtr& model = subject()->cp;
  for (const std::size_t r : rows()) {
    for (std::size_t n = 0; n < subject()->axes.size(); ++n) {
      if (r >= subject()->factors()[n].columns()) continue;
      const LoadingPlot plot = plotOf(r, n);
      for (const auto& [index, value] : plot.loadings()) {
        Numbers::Row row{
            r + 1.0, titleOf(r), QString(), plot.axis.title, plot.axis.plainLabel(index), value};
        if (model) row[2] = model->weights[r];
        if (plot.other && !std::isnan(plot.other(index))) row.emplace_back(plot.other(index));
        numbers.rows.push_back(std::move(row));
      }
    }
  }
  return numbers;
}

}  // namespace fibra::gui
