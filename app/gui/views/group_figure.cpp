#include "fibra/gui/views/group_figure.hpp"

#include "fibra/base/parallel.hpp"
#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

using GroupsPtr = std::shared_ptr<const GroupPicture>;

GroupPicture::Box boxOf(const std::vector<double>& values) {
  const double low = quantileOf(values, 0.25);
  const double high = quantileOf(values, 0.75);
  GroupPicture::Box box{{low, low, quantileOf(values, 0.5), high, high}, values.size()};
  for (const double value : values) {
    if (value >= low - 1.5 * (high - low)) box.marks[0] = std::min(box.marks[0], value);
    if (value <= high + 1.5 * (high - low)) box.marks[4] = std::max(box.marks[4], value);
  }
  return box;
}

QString testText(const Grouping& grouping, std::size_t component) {
  const Grouping::Component& found = grouping.components[component];
  if (std::isnan(found.q)) return "all scores are equal";
  const QString q =
      found.q < 1e-300
          ? "q < 1e-300"
          : "q = " + (found.q < 0.001 ? QString::number(found.q, 'e', 0).replace("e-0", "e-")
                                      : numberText(found.q, 2));
  if (grouping.attribute.isNumber())
    return "ρ = " + QString::number(found.test.statistic, 'f', 2) + " · " + q;
  return q + (found.q < kSignificant ? " · highest: " + qt(found.top) : " · no clear difference");
}

/// A group's points are spread across its box by the golden ratio.
QPointF pointOf(const GroupPicture& picture, const Chart& chart, Index label,
                std::size_t component) {
  const Attribute& by = picture.grouping->attribute;
  const double across = by.isNumber()
                            ? by.numbers[label]
                            : by.codes[label] + 0.25 + 0.5 * std::fmod(label * 0.6180339887, 1.0);
  return {chart.x.pixel(across), chart.y.pixel(picture.scores(label, component))};
}

double widestLevel(const Attribute& by) {
  double widest = 0;
  for (const std::string& level : by.levels) widest = std::max(widest, textWidth(qt(level)));
  return std::min(widest, 84.0);
}

void addGroupAxis(Drawing& drawing, const Chart& chart, const Attribute& by, bool upright,
                  const Theme& theme) {
  if (by.isNumber())
    return drawBottomAxis(drawing, chart.area, valueTicks(chart.x, 50), qt(by.name), theme, 8);
  drawBottomAxis(drawing, chart.area, {}, {}, theme);
  for (std::size_t g = 0; g < by.levels.size(); ++g)
    drawing.add(Label{fitted(qt(by.levels[g]), 84),
                      {chart.x.pixel(g + 0.5), chart.area.bottom() + 4},
                      kBelow,
                      theme.muted,
                      TextStyle::Tick,
                      upright});
}

void addBoxes(Drawing& drawing, const Chart& chart, const GroupPicture::Panel& panel,
              const Theme& theme) {
  for (std::size_t g = 0; g < panel.boxes.size(); ++g) {
    const std::array<double, 5>& marks = panel.boxes[g].marks;
    const QRectF box = chart.between(g + 0.15, g + 0.85, marks[1], marks[3]);
    drawing.add(Line{QPolygonF(box), theme.text, 0.8});
    drawing.fill({box.left(), chart.y.pixel(marks[2]) - 1, box.width(), 2}, theme.text);
    for (const std::size_t k : {0, 3})
      drawing.add(Line{{{box.center().x(), chart.y.pixel(marks[k])},
                        {box.center().x(), chart.y.pixel(marks[k + 1])}},
                       theme.text,
                       0.8});
  }
}

void addGroupPanel(Figure& figure, const QRectF& tile, const GroupsPtr& picture, std::size_t r,
                   const Subject& model, const Selection& selection, const Frame& frame) {
  constexpr double kScoreGutter = 62;
  const Theme& theme = frame.theme;
  const Attribute& by = picture->grouping->attribute;
  const auto groups = static_cast<double>(by.levels.size());
  const bool upright =
      !by.isNumber() && widestLevel(by) + 4 > (tile.width() - kScoreGutter - 10) / groups;
  const QRectF area = tile.adjusted(kScoreGutter, frame.notes ? 42 : 26, -10,
                                    by.isNumber() ? -kBottomAxisHeight
                                    : upright     ? -widestLevel(by) - 10
                                                  : -24);
  const auto [low, high] = picture->panels[r].range;
  const auto [least, most] = picture->numbers;
  const Chart chart = Chart::rising(area, by.isNumber() ? least - (most - least) / 30 : 0,
                                    by.isNumber() ? most + (most - least) / 30 : groups,
                                    low - (high - low) / 30, high + (high - low) / 30);
  Drawing& drawing = figure.drawing;
  const bool selected = selection.componentOf(model.item) == r;
  drawing.add(Label{fitted(plainTitle(model.item, r), tile.width() - 20, TextStyle::Heading),
                    tile.topLeft() + QPointF(10, 13), kRightOf,
                    selected ? theme.accent : theme.text, TextStyle::Heading});
  if (frame.notes)
    drawing.add(Label{fitted(testText(*picture->grouping, r), tile.width() - 20),
                      tile.topLeft() + QPointF(10, 29), kRightOf, theme.muted});
  drawing.fill({area.left(), chart.y.pixel(0) - 0.5, area.width(), 1}, theme.quiet);
  drawLeftAxis(drawing, area, valueTicks(chart.y, 26), "score", kScoreGutter + 2, theme);
  addGroupAxis(drawing, chart, by, upright, theme);

  std::vector<Boxes> dots(std::max<std::size_t>(by.levels.size(), 1));
  for (const Index label : picture->drawn)
    dots[by.isNumber() ? 0 : by.codes[label]].rectangles.push_back(
        QRectF(-1.5, -1.5, 3, 3).translated(pointOf(*picture, chart, label, r)));
  for (std::size_t g = 0; g < dots.size(); ++g) {
    dots[g].colour = theme.component(by.isNumber() ? r : g);
    dots[g].colour.setAlpha(170);
    drawing.add(std::move(dots[g]));
  }
  addBoxes(drawing, chart, picture->panels[r], theme);
  if (const auto label = selection.indexIn(picture->scores.mode); label && by.isKnown(*label))
    drawSelectedSpot(drawing, {pointOf(*picture, chart, *label, r), QSizeF(0, 0)}, theme);

  const auto read = [picture, chart, r, tile,
                     axis = model.axes[picture->scores.mode]](QPointF pointer) {
    const auto distance = [&](Index label) {
      return QLineF(pointOf(*picture, chart, label, r), pointer).length();
    };
    const Index label = std::ranges::min(picture->drawn, {}, distance);
    const Grouping& grouping = *picture->grouping;
    if (distance(label) > 8)
      return Hit{{{"Component", countText(r + 1)},
                  {"Test", qt(grouping.test)},
                  {"p", numberText(grouping.components[r].test.p, 3)},
                  {"q", numberText(grouping.components[r].q, 3)}},
                 tile,
                 {r}};
    return Hit{{{axis.title, axis.label(label)},
                {qt(grouping.attribute.name), qt(grouping.attribute.text(label))},
                {"Score", numberText(picture->scores(label, r), 4)}},
               QRectF(-4, -4, 8, 8).translated(pointOf(*picture, chart, label, r)),
               {r, {{picture->scores.mode, label}}}};
  };
  figure.probes.push_back({tile, read});
}

}  // namespace

GroupPicture::GroupPicture(Scores of, const Attribute& attribute, const Job& job)
    : scores(std::move(of)),
      grouping(std::make_shared<const Grouping>(groupScores(scores, attribute, job))) {
  constexpr std::size_t kMostPoints = 1500;
  const Attribute& by = grouping->attribute;
  if (by.levels.size() > kMostGroups) return;
  const std::vector<Index>& known = grouping->known;
  for (std::size_t k = 0; k < std::min(known.size(), kMostPoints); ++k)
    drawn.push_back(known[k * known.size() / std::min(known.size(), kMostPoints)]);
  for (const double number : by.numbers)
    numbers = {std::fmin(numbers.first, number), std::fmax(numbers.second, number)};
  panels.resize(scores.columns());
  parallelFor(panels.size(), [&](std::size_t r) {
    job.throwIfStopped();
    std::vector<double> shown;
    shown.reserve(drawn.size());
    shown.reserve(drawn.size());
    for (const Index label : drawn) shown.push_back(scores(label, r));
    std::vector<std::vector<double>> groups(by.levels.size());
    for (std::size_t k = 0; !by.isNumber() && k < known.size(); ++k)
      groups[by.codes[known[k]]].push_back(scores(known[k], r));
    for (const std::vector<double>& values : groups)
      std::ranges::copy(panels[r].boxes.emplace_back(boxOf(values)).marks,
                        std::back_inserter(shown));
    panels[r].range = rangeWithZero(shown);
  });
}

Numbers GroupPicture::table(const Subject& model) const {
  Numbers rows{{"component", "label", qt(grouping->attribute.name), "score", "q"}, {}};
  for (std::size_t r = 0; r < panels.size(); ++r) {
    for (const Index label : drawn)
      rows.rows.push_back({r + 1.0, model.axes[scores.mode].plainLabel(label),
                           qt(grouping->attribute.text(label)), scores(label, r),
                           grouping->components[r].q});
  }
  return rows;
}

Figure groupFigure(const GroupsPtr& picture, const Subject& model, const Selection& selection,
                   const Frame& frame) {
  const Attribute& by = picture->grouping->attribute;
  if (by.levels.size() > GroupPicture::kMostGroups)
    return messageFigure(frame,
                         QString("“%1” has %2 groups, too many to draw. Show the tests instead.")
                             .arg(qt(by.name), countText(by.levels.size())));
  std::vector<std::size_t> components;
  for (std::size_t r = 0; r < picture->panels.size(); ++r) {
    if (!isLeftOut(frame, model.item, r)) components.push_back(r);
  }
  if (components.empty()) return messageFigure(frame, "There is no component to show.");
  const QSizeF least(std::max(186.0, 76 + 14.0 * by.levels.size()),
                     166 + (widestLevel(by) > 30 ? widestLevel(by) : 0));
  const double above = picture->drawn.size() < picture->grouping->known.size() ? 22 : 0;
  const std::vector<QRectF> tiles =
      tilesIn({0, above, std::max(frame.size.width(), least.width()), frame.size.height() - above},
              components.size(), least);
  Figure figure;
  figure.extent = {tiles[0].right(), tiles.back().bottom()};
  if (above > 0)
    figure.drawing.add(Label{
        QString("Points are %1 of the %2 labels. Boxes and tests use all.")
            .arg(countText(picture->drawn.size()), countText(picture->grouping->known.size())),
        QPointF(10, 12) - frame.scroll, kRightOf, frame.theme.muted});
  for (std::size_t k = 0; k < tiles.size(); ++k) {
    const QRectF tile = tiles[k].translated(-frame.scroll);
    if (tile.intersects({{}, frame.size}))
      addGroupPanel(figure, tile, picture, components[k], model, selection, frame);
  }
  return figure;
}

}  // namespace fibra::gui
