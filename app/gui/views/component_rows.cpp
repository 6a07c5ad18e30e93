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
  return known ? std::move(known) : summarizeAlong(model, model.axes, job);
}

Summaries summarizeAlong(const Subject& model, std::span<const ModeAxis> axes, const Job& job) {
  auto summaries = std::make_shared<std::vector<FactorSummary>>();
  for (const Matrix& factor : model.factors())
    summaries->push_back(
        summarizeAlong(factor, axes[summaries->size()], kMostBins, kTopLoadings, job));
  return summaries;
}

struct ComponentRows::Column {
  std::size_t mode;
  LoadingStyle style;
  double labelWidth;
  bool isLong;
  double left = 0;
  double right = 0;

  double leastWidth(bool forPrint) const {
    if (style == LoadingStyle::TopList) return std::min(labelWidth, 90.0) + 50;
    return isLong && !forPrint ? 164 : 112;
  }
  double stretch() const { return style == LoadingStyle::TopList ? 1 : isLong ? 5 : 1.5; }
};

Control ComponentRows::styleControl() const {
  return control(
      "show", "Show",
      {"by kind of mode", "top labels only", "all as bars", "all as lines", "all as points"});
}

LoadingStyle ComponentRows::styleOf(std::size_t mode) const {
  using enum LoadingStyle;
  const LoadingStyle usual = axisOf(mode).order ? Bars : styleFor(axisOf(mode));
  return std::array{usual, TopList, Bars, Curve, Points}[styleControl().current];
}

bool ComponentRows::isSelected(std::size_t component) const {
  return selection().componentOf(subject()->item) == component;
}

LoadingPlot ComponentRows::plotOf(std::size_t component, std::size_t mode) const {
  const Summaries all = summaries();
  LoadingPlot plot{component, mode, axisOf(mode), styleOf(mode), {all, &(*all)[mode]}};
  if (const auto index = selection().indexIn(mode))
    plot.marked = {plot.axis.positionOf(*index), subject()->factors()[mode](*index, component)};
  return plot;
}

std::vector<ComponentRows::Column> ComponentRows::layOut(const Frame& frame) const {
  std::vector<Column> columns;
  // On paper a component's title stands above its plots, and not beside them.
  const double margin = frame.forPrint ? 10 : kHeadingWidth;
  double spare = frame.size.width() - margin;
  double stretch = 0;
  for (std::size_t n = 0; n < subject()->axes.size(); ++n) {
    const ModeAxis& axis = axisOf(n);
    if (frame.leavesOut(axis.title) || frame.leavesOut(qt(axis.mode.title(n)))) continue;
    columns.push_back({n, styleOf(n),
                       axis.kind == ModeKind::Dates ? textWidth("28 May 2000") : axis.labelWidth(),
                       styleOf(n) == LoadingStyle::Curve || axis.mode.length > 48});
    spare -= columns.back().leastWidth(frame.forPrint) + kColumnGap;
    stretch += columns.back().stretch();
  }
  double left = margin - frame.scroll.x();
  for (Column& column : columns) {
    column.left = left;
    column.right = left + std::floor(column.leastWidth(frame.forPrint) +
                                     std::max(spare, 0.0) * column.stretch() / stretch);
    left = column.right + kColumnGap;
  }
  return columns;
}

void ComponentRows::addHeading(Figure& figure, const QRectF& area, std::size_t component,
                               const Frame& frame) const {
  const Theme& theme = frame.theme;
  const Heading heading = headingOf(component);
  QPointF at(area.left(), area.top() + 8);
  const auto addText = [&](const QString& text, const QColor& colour, TextStyle style) {
    const Label label{fitted(text, area.right() - at.x(), style), at, kRightOf, colour, style};
    figure.drawing.add(label);
    at += frame.forPrint ? QPointF(label.bounds().width() + 12, 0) : QPointF(0, 17);
  };
  // A long name takes a second line.
  const QStringList title = wrapped(titleOf(component), area.width(), TextStyle::Heading);
  addText(title.first(), theme.text, TextStyle::Heading);
  if (title.size() > 1) addText(title.mid(1).join(' '), theme.text, TextStyle::Heading);
  for (const QString& line : frame.notes ? heading.lines : QStringList())
    addText(line, theme.muted, TextStyle::Tick);
  if (heading.bar && !frame.forPrint)
    figure.drawing.fill({area.left(), at.y() - 5, 100 * *heading.bar, 5},
                        theme.component(component));
  figure.probes.push_back(
      {area, [hit = Hit{heading.facts, area, {component}}](QPointF) { return hit; }});
}

double ComponentRows::addHeader(Drawing& drawing, const Frame& frame,
                                const std::vector<Column>& columns) const {
  const Theme& theme = frame.theme;
  const double width = frame.size.width() - 28;
  double y = 13;
  for (const QString& line :
       frame.notes && !caption().isEmpty() ? wrapped(caption(), width) : QStringList()) {
    drawing.add(Label{line, {14, y}, kRightOf, theme.muted, TextStyle::Normal});
    y += 18;
  }
  y += drawLegend(drawing, {14, y - 9}, width, legend(theme), theme);
  if (!frame.forPrint)
    drawing.add(Label{
        "Loadings along", {14 - frame.scroll.x(), y}, kRightOf, theme.muted, TextStyle::Normal});
  double height = y + kLineHeight / 2;
  for (const Column& column : columns) {
    const QStringList lines =
        titleLines(axisOf(column.mode).caption(), column.right - column.left + kColumnGap - 6);
    drawing.add(Label{lines[0], {column.left, y}, kRightOf, theme.text, TextStyle::Heading});
    if (lines.size() == 1) continue;
    drawing.add(
        Label{lines[1], {column.left, y + kSecondLine}, kRightOf, theme.muted, TextStyle::Normal});
    height = y + kLineHeight / 2 + kSecondLine;
  }
  return height;
}

Figure ComponentRows::figure(const Frame& frame) const {
  if (!summaries()) return {};
  std::vector<std::size_t> components = rows();
  if (components.empty()) return messageFigure(frame, excuse());
  std::erase_if(components, [&](std::size_t r) { return isLeftOut(frame, subject()->item, r); });
  const std::vector<Column> columns = layOut(frame);
  if (components.empty() || columns.empty()) return messageFigure(frame, "Everything is left out.");
  const Theme& theme = frame.theme;
  Drawing titles;
  const QRectF header(0, 0, frame.size.width(), addHeader(titles, frame, columns));
  const double above = frame.forPrint ? 20 : 0;
  const double height =
      frame.forPrint
          ? std::max(std::floor((frame.size.height() - header.height()) / components.size()),
                     kRowHeight + 8)
          : kRowHeight;

  Figure figure;
  figure.extent = {columns.back().right + frame.scroll.x() + kColumnGap - 1,
                   header.height() + height * components.size()};
  figure.probes.push_back({header, [](QPointF) { return std::nullopt; }});
  for (std::size_t k = 0; k < components.size(); ++k) {
    const std::size_t r = components[k];
    const QRectF row(0, header.height() + height * k - frame.scroll.y(), header.width(), height);
    if (isSelected(r)) figure.selectedRow = {height * k, row.bottom() + frame.scroll.y()};
    if (row.bottom() <= header.bottom() || row.top() > frame.size.height()) continue;
    if (isSelected(r)) {
      QColor wash = theme.selection;
      wash.setAlpha(110);
      figure.drawing.fill(row, wash);
      figure.drawing.fill({0, row.top(), 3, height}, theme.accent);
    }
    figure.drawing.fill({0, row.bottom() - 1, row.width(), 1}, theme.panel);
    addHeading(figure,
               frame.forPrint
                   ? QRectF(10, row.top() + 3, row.width() - 20, above)
                   : QRectF(14 - frame.scroll.x(), row.top() + 9, kHeadingWidth - 26, height - 18),
               r, frame);
    for (const Column& column : columns) {
      if (r >= subject()->factors()[column.mode].columns()) continue;
      addLoadings(
          figure,
          {column.left, row.top() + 9 + above, column.right - column.left, height - 13 - above},
          plotOf(r, column.mode), column.labelWidth, theme);
    }
  }
  figure.drawing.fill(header, theme.page);
  figure.drawing.fill({0, header.bottom() - 1, header.width(), 1}, theme.rule);
  std::ranges::move(titles.marks, std::back_inserter(figure.drawing.marks));
  return figure;
}

Numbers ComponentRows::numbers(const Frame& /*frame*/) const {
  Numbers numbers{{"component", "name", "weight", "mode", "label", "loading"}, {}};
  if (!summaries()) return numbers;
  for (const std::size_t r : rows()) {
    for (std::size_t n = 0; n < subject()->axes.size(); ++n) {
      if (r >= subject()->factors()[n].columns()) continue;
      const LoadingPlot plot = plotOf(r, n);
      for (const auto& [index, value] : plot.loadings()) {
        Numbers::Row row{
            r + 1.0, titleOf(r), QString(), plot.axis.title, plot.axis.plainLabel(index), value};
        if (subject()->hasComponents()) row[2] = subject()->weights()[r];
        if (plot.other && !std::isnan(plot.other(index))) row.emplace_back(plot.other(index));
        numbers.rows.push_back(std::move(row));
      }
    }
  }
  return numbers;
}

}  // namespace fibra::gui
