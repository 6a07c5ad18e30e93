#include "fibra/gui/views/fit_view.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/decompose/method.hpp"
#include "fibra/gui/plots/chart.hpp"
#include "fibra/records/fit_run.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostCurvePoints = 2000;
constexpr double kGutter = 92;

double unchanged(double fit) { return fit; }

/// Iteration k, from 1, lies at k.
Chart chartFor(const QRectF& area, std::size_t iterations, double low, double high) {
  const double margin = std::max((high - low) * 0.06, 1e-4);
  return Chart::rising(area, 0, std::max(static_cast<double>(iterations), 4.0), low - margin,
                       high + margin);
}

void addCurve(Drawing& drawing, const Chart& chart, std::span<const double> fits,
              double (*measure)(double), const QColor& colour) {
  const auto pointAt = [&](std::size_t k) {
    return QPointF(chart.x.pixel(k + 1.0), chart.y.pixel(measure(fits[k])));
  };
  Line curve{{}, colour, 2};
  const std::size_t stride = fits.size() / kMostCurvePoints + 1;
  for (std::size_t k = 0; k + 1 < fits.size(); k += stride) curve.points << pointAt(k);
  const QPointF last = pointAt(fits.size() - 1);
  curve.points << last;
  drawing.add(std::move(curve));
  drawing.fill({last - QPointF(2.5, 2.5), QSizeF(5, 5)}, colour);
}

/// The curve that a fit is judged by.
struct Headline {
  QString name;
  std::vector<double> values;
};

Headline headlineCurve(const FitHistory& history) {
  if (!history.deviancesExplained.empty())
    return {"Deviance explained", history.deviancesExplained};
  if (!history.logLikelihoods.empty()) return {"Log-likelihood", history.logLikelihoods};
  Headline headline{"Variance explained", history.fits};
  for (double& value : headline.values) value = varianceExplained(value);
  return headline;
}

bool isLeastSquares(const FitHistory& history) {
  return history.deviancesExplained.empty() && history.logLikelihoods.empty();
}

Probe iterationProbe(const Chart& chart, const FitHistory& history) {
  return {
      chart.area, [chart, history](QPointF point) {
        const std::vector<double>& fits = history.fits;
        const double at = std::clamp(std::round(chart.x.value(point.x())), 1.0, 1.0 * fits.size());
        const auto k = static_cast<std::size_t>(at) - 1;
        Hit hit{{{"Iteration", countText(k + 1)}},
                chart.between(at - 0.5, at + 0.5, chart.y.from, chart.y.to) & chart.area};
        if (isLeastSquares(history)) {
          hit.facts.emplace_back("Variance explained", qt(formatShare(varianceExplained(fits[k]))));
          hit.facts.emplace_back("Fit", numberText(fits[k]));
          if (k > 0) hit.facts.emplace_back("Change of fit", numberText(fits[k] - fits[k - 1], 2));
        }
        if (k < history.deviancesExplained.size())
          hit.facts.emplace_back("Deviance explained",
                                 qt(formatShare(history.deviancesExplained[k])));
        if (k < history.logLikelihoods.size())
          hit.facts.emplace_back("Log-likelihood", numberText(history.logLikelihoods[k], 9));
        return hit;
      }};
}

/// The chart's area within a tile, whose top has room for one line.
QRectF areaIn(const QRectF& tile) {
  QRectF area = tile.adjusted(kGutter + 8, 30, -28, -kBottomAxisHeight - 4);
  area.setSize(area.size().expandedTo({20, 20}));
  return area;
}

void addAxes(Drawing& drawing, const Chart& chart, const QString& across, const QString& up,
             const Theme& theme) {
  Ticks ticks = valueTicks(chart.y, 34);
  // Values that lie close together need more digits than a tick usually has.
  if (ticks.size() > 1 && ticks[0].text == ticks[1].text) {
    for (Tick& tick : ticks) tick.text = numberText(chart.y.value(tick.pixel), 8);
  }
  drawGridLines(drawing, chart.area, ticks, theme);
  drawLeftAxis(drawing, chart.area, ticks, up, kGutter, theme);
  drawBottomAxis(drawing, chart.area, valueTicks(chart.x, 60, 1), across, theme);
}

void addNote(Drawing& drawing, const QRectF& area, const QString& text, const Theme& theme) {
  drawing.add(Label{fitted(text, area.width() + kGutter, TextStyle::Normal),
                    {area.left() - kGutter + 24, area.top() - 18},
                    kRightOf,
                    theme.text,
                    TextStyle::Normal});
}

void addFits(Figure& figure, const QRectF& area, const FitHistory& history, const Theme& theme) {
  const std::vector<double>& fits = history.fits;
  const auto [worst, best] = std::ranges::minmax(fits);
  const Chart chart = chartFor(area, fits.size(), std::min(worst, varianceExplained(worst)),
                               std::max(best, varianceExplained(best)));
  Drawing& drawing = figure.drawing;
  addAxes(drawing, chart, "iteration",
          area.height() > 170 ? "variance explained and fit" : "explained", theme);
  double left = area.left();
  const auto addSeries = [&](const QString& name, double (*measure)(double), const QColor& colour) {
    addCurve(drawing, chart, fits, measure, colour);
    drawing.fill({left, area.top() - 19, 16, 3}, colour);
    drawing.add(Label{name, {left + 22, area.top() - 18}, kRightOf, theme.text, TextStyle::Normal});
    left += textWidth(name, TextStyle::Normal) + 48;
  };
  addSeries("Variance explained " + qt(formatShare(varianceExplained(fits.back()))),
            varianceExplained, theme.series(0));
  addSeries(QString("Fit %1 = 1 − ‖data − model‖ ÷ ‖data‖").arg(numberText(fits.back())), unchanged,
            theme.series(1));
  figure.probes.push_back(iterationProbe(chart, history));
}

void addLikelihood(Figure& figure, const QRectF& area, const FitHistory& history,
                   const Theme& theme) {
  const auto [name, values] = headlineCurve(history);
  const auto [worst, best] = std::ranges::minmax(values);
  const Chart chart = chartFor(area, values.size(), worst, best);
  QStringList notes;
  if (!history.deviancesExplained.empty())
    notes << name + ' ' + qt(formatShare(values.back())) + " of the rank-1 model's";
  if (!history.logLikelihoods.empty())
    notes << "Log-likelihood " + numberText(std::round(history.logLikelihoods.back()));
  addNote(figure.drawing, area, notes.join(" · "), theme);
  addAxes(figure.drawing, chart, "iteration", name.toLower(), theme);
  addCurve(figure.drawing, chart, values, unchanged, theme.series(0));
  figure.probes.push_back(iterationProbe(chart, history));
}

void addStarts(Figure& figure, const QRectF& area, const FitHistory& history, const Theme& theme) {
  const std::vector<double>& starts = history.starts;
  const QString measure = history.logLikelihoods.empty() ? "Fit" : "Log-likelihood";
  const auto [worst, best] = std::ranges::minmax(starts);
  Chart chart = chartFor(area, starts.size(), worst, best);
  chart.x = {0.5, starts.size() + 0.5, area.left(), area.right()};
  addNote(figure.drawing, area,
          QString("%1 starts, %2 apart where they ended or were dropped; the best is kept")
              .arg(countText(starts.size()), numberText(best - worst, best - worst < 100 ? 2 : 6)),
          theme);
  addAxes(figure.drawing, chart, "start", measure.toLower(), theme);
  Boxes others{{}, theme.quiet};
  const auto dotOf = [&](std::size_t k) {
    return QRectF(chart.x.pixel(k + 1.0) - 4, chart.y.pixel(starts[k]) - 4, 8, 8);
  };
  for (std::size_t k = 0; k < starts.size(); ++k) others.rectangles.push_back(dotOf(k));
  figure.drawing.add(std::move(others));
  figure.drawing.fill(dotOf(std::ranges::max_element(starts) - starts.begin()), theme.series(0));
  const auto read = [chart, starts, measure](QPointF point) {
    const double at = std::clamp(std::round(chart.x.value(point.x())), 1.0, 1.0 * starts.size());
    return Hit{{{"Start", numberText(at)},
                {measure, numberText(starts[static_cast<std::size_t>(at) - 1], 9)}},
               chart.between(at - 0.5, at + 0.5, chart.y.from, chart.y.to)};
  };
  figure.probes.push_back({area, read});
}

class FitView : public View {
 public:
  FitView(SubjectPtr subject, QJsonObject state, std::shared_ptr<const FitHistory> history)
      : View(std::move(subject), std::move(state)), history_(std::move(history)) {}

  Figure figure(const Frame& frame) const override {
    const FitHistory& history = *history_;
    if (history.fits.empty()) return messageFigure(frame, history.status);
    const bool hasStarts = history.starts.size() > 1;
    QRectF tile = QRectF({}, frame.size).adjusted(0, 32, 0, 0);
    if (hasStarts) tile.setHeight(std::floor(tile.height() / 2));
    Figure figure;
    figure.drawing.add(Label{fitted(history.status, areaIn(tile).width(), TextStyle::Heading),
                             {areaIn(tile).left(), 20},
                             kRightOf,
                             frame.theme.text,
                             TextStyle::Heading});
    (isLeastSquares(history) ? addFits : addLikelihood)(figure, areaIn(tile), history, frame.theme);
    if (hasStarts)
      addStarts(figure, areaIn(tile.translated(0, tile.height())), history, frame.theme);
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    const FitHistory& history = *history_;
    Numbers numbers{{"measure", "of", "number", "value"}, {}};
    const auto add = [&](const char* name, const char* step, const std::vector<double>& values,
                         double (*measure)(double)) {
      for (std::size_t k = 0; k < values.size(); ++k)
        numbers.rows.push_back({QString(name), QString(step), k + 1.0, measure(values[k])});
    };
    add("fit", "iteration", history.fits, unchanged);
    add("variance explained", "iteration", history.fits, varianceExplained);
    add("deviance explained", "iteration", history.deviancesExplained, unchanged);
    add("log-likelihood", "iteration", history.logLikelihoods, unchanged);
    if (history.starts.size() > 1)
      add(history.logLikelihoods.empty() ? "fit" : "log-likelihood", "start", history.starts,
          unchanged);
    return numbers;
  }

 private:
  std::shared_ptr<const FitHistory> history_;
};

}  // namespace

FitHistory FitHistory::of(const Item& model) {
  const auto& run = model.modelFacts()->run;
  if (!run) return {{}, "This model was read from a file, so there is no record of its fit."};
  FitHistory history{run->fits,
                     QString("Ended after %1: %2")
                         .arg(qt(formatCount(run->iterations(), "iteration", "iterations")),
                              qt(describeStop(*run))),
                     run->logLikelihoods,
                     run->logLikelihoods.empty() ? run->startFits : run->startLogLikelihoods};
  if (const auto& range = run->likelihoodRange) {
    for (const double value : run->logLikelihoods)
      history.deviancesExplained.push_back(range->devianceExplained(value));
  }
  return history;
}

std::unique_ptr<View> makeFitView(const FitHistory* history) {
  // A pointer that owns nothing.
  return std::make_unique<FitView>(nullptr, QJsonObject(),
                                   std::shared_ptr<const FitHistory>(SubjectPtr(), history));
}

std::unique_ptr<View> makeFitView(SubjectPtr subject, QJsonObject state) {
  auto history = std::make_shared<const FitHistory>(FitHistory::of(subject->item));
  return std::make_unique<FitView>(std::move(subject), std::move(state), std::move(history));
}

Drawing convergenceDrawing(const FitHistory& history, const Frame& frame) {
  constexpr double kNarrowGutter = 58;
  const auto [name, fits] = headlineCurve(history);
  const auto [worst, best] = std::ranges::minmax(fits);
  const QRectF area =
      QRectF({}, frame.size).adjusted(kNarrowGutter - 4, 6, -12, -kBottomAxisHeight);
  // Wide enough to hold a tick of three decimals.
  const Chart chart = chartFor(area, fits.size(), std::min(worst, best - 0.0025), best);
  Drawing drawing;
  drawLeftAxis(drawing, area, valueTicks(chart.y, 15, 1e-3), name.section(' ', -1).toLower(),
               kNarrowGutter, frame.theme);
  drawBottomAxis(drawing, area, valueTicks(chart.x, 36, 1), "iteration", frame.theme, 12);
  addCurve(drawing, chart, fits, unchanged, frame.theme.series(0));
  return drawing;
}

}  // namespace fibra::gui
