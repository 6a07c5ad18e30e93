#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/views/model_views.hpp"

namespace fibra::gui {
namespace {

constexpr QSizeF kLeastTile(250, 150);

using Reading = std::optional<double>;

struct Measure {
  const char* name;
  const char* meaning;
  Reading (*of)(const FitRun&);
  /// The values that the axis always spans. Lower ones are drawn at its foot.
  std::optional<std::pair<double, double>> range{};
  double (*ofStart)(const FitRun&, std::size_t start) = nullptr;
};

const Measure kMeasures[] = {
    {"Variance explained",
     "look for a bend",
     [](const FitRun& run) {
       return run.logLikelihood ? std::nullopt : Reading(run.varianceExplained());
     },
     {},
     [](const FitRun& run, std::size_t start) { return varianceExplained(run.startFits[start]); }},
    {"Deviance explained",
     "look for a bend",
     [](const FitRun& run) { return run.devianceExplained(); },
     {},
     [](const FitRun& run, std::size_t start) {
       return run.likelihoodRange.value_or(LikelihoodRange())
           .devianceExplained(run.startLogLikelihoods.at(start));
     }},
    // An older project has only this.
    {"Log-likelihood", "look for a bend",
     [](const FitRun& run) { return run.likelihoodRange ? std::nullopt : run.logLikelihood; }},
    {"Held-out error", "lowest is best",
     [](const FitRun& run) { return run.heldOut ? Reading(run.heldOut->error) : std::nullopt; }},
    {"Core consistency", "100 is best", [](const FitRun& run) { return run.coreConsistency; },
     std::pair(0, 100)},
    {"Stability", "1 if starts agree", [](const FitRun& run) { return run.stability; },
     std::pair(0, 1)},
    {"Split-half", "1 if halves agree", [](const FitRun& run) { return run.splitHalf; },
     std::pair(0, 1)}};

Reading readingOf(const Measure& measure, const FitRun& run) {
  const Reading value = measure.of(run);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// Those that some rank has.
std::vector<const Measure*> measuresOf(const SweepRun& sweep) {
  std::vector<const Measure*> present;
  for (const Measure& measure : kMeasures) {
    const auto has = [&](const SweptRank& each) {
      return readingOf(measure, each.run).has_value();
    };
    if (std::ranges::any_of(sweep.ranks, has)) present.push_back(&measure);
  }
  return present;
}

Chart chartFor(const QRectF& area, const SweepRun& sweep, const Measure& measure) {
  std::vector<double> values;
  for (const SweptRank& each : sweep.ranks) {
    if (const Reading value = readingOf(measure, each.run)) values.push_back(*value);
  }
  const auto [least, most] = std::ranges::minmax(values);
  const auto [low, high] = measure.range.value_or(std::pair(least, most));
  const double margin = std::max((high - low) * 0.08, 1e-4);
  return Chart::rising(area, sweep.ranks.front().rank() - 0.5, sweep.ranks.back().rank() + 0.5,
                       low - margin, high + margin);
}

Probe rankProbe(const Chart& chart, const std::shared_ptr<const SweepRun>& sweep) {
  return {
      chart.area, [chart, sweep](QPointF point) {
        const SweptRank& nearest =
            *std::ranges::min_element(sweep->ranks, {}, [&](const SweptRank& each) {
              return std::abs(chart.x.pixel(1.0 * each.rank()) - point.x());
            });
        const std::size_t rank = nearest.rank();
        Hit hit{{{"Rank", countText(rank) + (rank == sweep->suggestedRank ? ", suggested" : "")}},
                chart.between(rank - 0.5, rank + 0.5, chart.y.from, chart.y.to),
                {.rank = rank}};
        for (const Measure& measure : kMeasures) {
          if (const Reading value = measure.of(nearest.run))
            hit.facts.emplace_back(
                measure.name, numberText(std::abs(*value) > 1e4 ? std::round(*value) : *value, 4));
        }
        if (nearest.run.degenerate()) hit.facts.emplace_back("Warning", "degenerate");
        return hit;
      }};
}

void addMeasure(Figure& figure, const QRectF& tile, const std::shared_ptr<const SweepRun>& sweep,
                const Measure& measure, const Theme& theme) {
  constexpr double kGutter = 66;
  const Chart chart =
      chartFor(tile.adjusted(kGutter, 30, -16, -kBottomAxisHeight), *sweep, measure);
  const QRectF& area = chart.area;
  Drawing& drawing = figure.drawing;
  const Label title{
      measure.name, {tile.left() + 14, tile.top() + 14}, kRightOf, theme.text, TextStyle::Heading};
  drawing.add(title);
  const double after = title.bounds().right() + 8;
  drawing.add(Label{fitted(measure.meaning, tile.right() - after),
                    {after, title.anchor.y() + 1},
                    kRightOf,
                    theme.muted});
  if (const auto rank = sweep->suggestedRank)
    drawing.fill(chart.between(*rank - 0.5, *rank + 0.5, chart.y.from, chart.y.to),
                 theme.selection);
  const Ticks ticks = valueTicks(chart.y, 26);
  drawGridLines(drawing, area, ticks, theme);
  drawLeftAxis(drawing, area, ticks, {}, kGutter, theme);
  drawBottomAxis(drawing, area, valueTicks(chart.x, 22, 1), "rank", theme, 12);

  Line curve{{}, theme.series(0), 2};
  Boxes starts{{}, theme.quiet};
  Boxes sound{{}, theme.series(0)};
  Boxes degenerate{{}, theme.series(1)};
  for (const SweptRank& each : sweep->ranks) {
    const Reading value = readingOf(measure, each.run);
    if (!value) continue;
    const auto dotAt = [&](double height, double side) {
      const double y = chart.y.pixel(std::clamp(height, chart.y.from, chart.y.to));
      return QRectF(chart.x.pixel(1.0 * each.rank()) - side / 2, y - side / 2, side, side);
    };
    for (std::size_t k = 0; measure.ofStart != nullptr && k < each.run.startFits.size(); ++k)
      starts.rectangles.push_back(dotAt(measure.ofStart(each.run, k), 4));
    curve.points << dotAt(*value, 0).center();
    (each.run.degenerate() ? degenerate : sound).rectangles.push_back(dotAt(*value, 7));
  }
  drawing.add(std::move(starts));
  drawing.add(std::move(curve));
  drawing.add(std::move(sound));
  drawing.add(std::move(degenerate));
  figure.probes.push_back(rankProbe(chart, sweep));
}

class RanksView : public View {
 public:
  using View::View;

  QString hint() const override { return "Click a rank to open its model."; }

  Figure figure(const Frame& frame) const override {
    const auto& sweep = subject()->item.record.sweep;
    const std::vector<const Measure*> measures = measuresOf(*sweep);
    if (measures.empty()) return messageFigure(frame, "No rank was finished.");
    const Theme& theme = frame.theme;
    Figure figure;
    double y = 20 - frame.scroll.y();
    const auto write = [&](const QString& text, const QColor& colour, TextStyle style) {
      for (const QString& line : wrapped(text, frame.size.width() - 28, style)) {
        figure.drawing.add(Label{line, {14, y}, kRightOf, colour, style});
        y += 18;
      }
    };
    write(sweep->suggestedRank ? "Suggested rank: " + countText(*sweep->suggestedRank)
                               : QString("No rank is suggested"),
          theme.accent, TextStyle::Heading);
    write(qt(sweep->reason), theme.text, TextStyle::Normal);
    const bool anyDegenerate = std::ranges::any_of(
        sweep->ranks, [](const SweptRank& each) { return each.run.degenerate(); });
    if (anyDegenerate)
      write("Orange: degenerate, with two components that largely cancel.", theme.warning,
            TextStyle::Normal);

    // Four go two by two.
    const double width = frame.size.width();
    const QSizeF least(std::max(kLeastTile.width(), width / (measures.size() == 4 ? 2.01 : 3.01)),
                       kLeastTile.height());
    const auto tiles = tilesIn({0, y - 4, width, frame.size.height() - y - frame.scroll.y() + 2},
                               measures.size(), least);
    for (std::size_t k = 0; k < tiles.size(); ++k)
      addMeasure(figure, tiles[k], sweep, *measures[k], theme);
    figure.extent = {0, tiles.back().bottom() + frame.scroll.y()};
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    const SweepRun& sweep = *subject()->item.record.sweep;
    const std::vector<const Measure*> measures = measuresOf(sweep);
    Numbers table{{"rank"}, {}};
    for (const Measure* measure : measures) table.headings << QString(measure->name).toLower();
    table.headings << "degenerate" << "suggested";
    const auto yesOrNo = [](bool yes) { return QString(yes ? "yes" : "no"); };
    for (const SweptRank& each : sweep.ranks) {
      Numbers::Row row{1.0 * each.rank()};
      for (const Measure* measure : measures) {
        row.emplace_back(QString());
        if (const Reading value = measure->of(each.run)) row.back() = *value;
      }
      row.emplace_back(yesOrNo(each.run.degenerate()));
      row.emplace_back(yesOrNo(each.rank() == sweep.suggestedRank));
      table.rows.push_back(std::move(row));
    }
    return table;
  }
};

}  // namespace

std::unique_ptr<View> makeRanksView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<RanksView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
