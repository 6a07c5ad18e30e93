#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/views/component_rows.hpp"
#include "fibra/gui/views/projected_view.hpp"
#include "fibra/gui/views/row_split_figure.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostIndexBins = 400;
constexpr std::size_t kMostValueBins = 60;
constexpr QSizeF kLeastModeTile(330, 140);

struct Distributions {
  std::vector<std::vector<Tally>> marginals;
  Histogram values;
  std::optional<RowLengths> rows;  ///< Of a sparse matrix.
};

std::shared_ptr<const Distributions> distributionsOf(const Subject& data, const Job& job) {
  const SparseTensor& tensor = *data.tensor;
  auto result = std::make_shared<Distributions>();
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    result->marginals.push_back(
        marginalOf(tensor, n, Bins::whole(tensor.length(n), kMostIndexBins), job));
  }
  result->values =
      makeHistogram(tensor.values(), data.item.dataFacts()->statistics, kMostValueBins, job);
  if (tensor.order() == 2 && !tensor.isFull()) result->rows = rowLengthsOf(tensor, job);
  return result;
}

/// Draws bars with their left axis, and returns the chart that they stand in.
Chart addBars(Drawing& drawing, const QRectF& tile, const Bins& bins, std::vector<double> heights,
              const QString& title, bool logarithmic, const QColor& colour, const Theme& theme) {
  const double high = rangeWithZero(heights).second;
  const double gutter = gutterFor(std::max(textWidth(tickText(std::ceil(high))), 36.0));
  const QRectF area = tile.adjusted(gutter + 8, 14, -26, -kBottomAxisHeight - 4);
  Chart chart = Chart::rising(area, 0, std::max<double>(bins.end, 1), 0, high);
  Ticks ticks = valueTicks(chart.y, 26, high >= 1 && bins.width == 1 ? 1 : 0);
  if (logarithmic) {
    // Bars rise from half a decade below 1, or below the least height if that is less.
    double least = 1;
    for (const double height : heights) least = height > 0 ? std::min(least, height) : least;
    const double base = std::log10(least) - 0.5;
    for (double& height : heights) height = height > 0 ? std::log10(height) - base : 0;
    chart.y.to = std::log10(high) - base;
    const auto step = static_cast<int>(std::ceil(20 * chart.y.to / area.height()));
    ticks.clear();
    for (auto power = static_cast<int>(std::ceil(base)); power <= std::log10(high); power += step) {
      ticks.push_back({chart.y.pixel(power - base), tickText(std::pow(10.0, power))});
    }
  }
  drawGridLines(drawing, area, ticks, theme);
  drawing.add(barsOf(chart.x, chart.y, bins, heights, colour));
  drawLeftAxis(drawing, area, ticks, title, gutter, theme);
  return chart;
}

/// Gives each bar a read-out. Those of a mode can be selected.
Probe barProbe(const Chart& chart, const Bins& bins, const std::function<Facts(std::size_t)>& facts,
               std::optional<std::size_t> mode = {}) {
  return {chart.area, [=](QPointF point) -> std::optional<Hit> {
            const auto bin = binAt(chart.x, bins, point.x());
            if (!bin) return std::nullopt;
            Hit hit{facts(*bin), chart.column(bins, *bin)};
            if (mode && bins.width == 1) hit.pick.place = {{*mode, bins.beginOf(*bin)}};
            return hit;
          }};
}

QString valueRange(const Histogram& histogram, std::size_t bin) {
  const double inset = histogram.wholeNumbers ? 0.5 : 0;
  const auto edge = [&](double value) {
    return numberText(histogram.wholeNumbers ? std::round(value) + 0.0 : value);
  };
  const QString low = edge(histogram.edge(bin) + inset);
  const QString high = edge(histogram.edge(bin + 1) - inset);
  return low == high ? low : low + " to " + high;
}

class ModesView : public View {
 public:
  using View::View;

  std::vector<Control> controls() const override {
    return {control("heights", "Heights", {"linear", "log"})};
  }

  Task prepare(const Frame& /*frame*/) override {
    const Item* model = selectedModel();
    if (!isNew({model != nullptr ? static_cast<qint64>(model->id) : -1})) return {};
    factors_.reset();
    return [this, data = subject(), known = distributions_, id = selection().model,
            tinted = model != nullptr](const Job& job) -> Completion {
      const Summaries factors =
          tinted ? summarize(*Subject::load(*data->relatives.model(id)), {}, job) : nullptr;
      return [this, factors, found = known ? known : distributionsOf(*data, job)] {
        distributions_ = found;
        factors_ = factors;
      };
    };
  }

  Figure figure(const Frame& frame) const override {
    if (!distributions_) return {};
    if (subject()->tensor->entryCount() == 0)
      return messageFigure(frame, "This data set has no entries.");
    const std::size_t order = subject()->axes.size();
    const QSizeF least(
        std::max(kLeastModeTile.width(), frame.size.width() / (order > 5 ? 3.01 : 2.01)),
        kLeastModeTile.height());
    const auto& rows = distributions_->rows;
    auto tiles = tilesIn({{}, frame.size}, order + (rows ? 4 : 1), least);
    Figure figure;
    figure.extent = {0, tiles.back().bottom()};
    for (QRectF& tile : tiles) tile.translate(-frame.scroll);
    for (std::size_t n = 0; n < order; ++n) addMode(figure, tiles[n], n, frame.theme);
    addValues(figure, tiles[order], frame.theme);
    if (rows) {
      addRowLengths(figure, tiles[3], frame.theme);
      addRowSplit(figure, tiles[4] | tiles[5], *rows, frame.theme);
    }
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    Numbers table{{"along", "from", "to", "count"}, {}};
    if (!distributions_) return table;
    const auto& [marginals, values, rows] = *distributions_;
    for (std::size_t n = 0; n < marginals.size(); ++n) {
      const ModeAxis& axis = subject()->axes[n];
      const Bins bins = Bins::whole(axis.mode.length, kMostIndexBins);
      for (std::size_t bin = 0; bin < marginals[n].size(); ++bin) {
        table.rows.push_back({axis.title, axis.plainLabel(bins.beginOf(bin)),
                              axis.plainLabel(bins.endOf(bin) - 1),
                              static_cast<double>(marginals[n][bin].entries)});
      }
    }
    for (std::size_t bin = 0; bin < values.counts.size(); ++bin) {
      table.rows.push_back({QString("value"), values.edge(bin), values.edge(bin + 1),
                            static_cast<double>(values.counts[bin])});
    }
    for (int k = 0; rows && k < std::ssize(rows->byLength); ++k) {
      table.rows.push_back({QString("row length"), std::floor(std::ldexp(0.5, k)),
                            std::ldexp(1.0, k) - 1, static_cast<double>(rows->byLength[k].rows)});
    }
    return table;
  }

 private:
  const Item* selectedModel() const {
    return selection().component ? subject()->relatives.model(selection().model) : nullptr;
  }

  /// The selected component's loadings, by magnitude and up to their peak.
  void addComponent(Drawing& drawing, const QRectF& area, std::size_t mode,
                    const Theme& theme) const {
    if (!factors_ || selectedModel() == nullptr) return;
    const std::size_t component = *selection().component;
    const FactorSummary& factor = (*factors_)[mode];
    const ColumnSummary& column = factor.columns[component];
    const double peak = std::abs(column.overall.strongest().value);
    const Chart chart = Chart::rising(area, 0, factor.bins.end, 0, peak > 0 ? peak : 1);
    Line steps{{}, theme.component(component), 1.5};
    for (std::size_t bin = 0; bin < column.bins.size(); ++bin) {
      const double y = chart.y.pixel(std::abs(column.bins[bin].strongest().value));
      steps.points << QPointF(chart.x.pixel(factor.bins.beginOf(bin)), y)
                   << QPointF(chart.x.pixel(factor.bins.endOf(bin)), y);
    }
    drawing.add(std::move(steps));
    if (mode > 0) return;
    drawing.add(Label{
        fitted("Lines: loadings of " + numberedTitle(*selectedModel(), component), area.width()),
        {area.left(), area.top() - 7},
        kRightOf,
        theme.text});
  }

  bool logarithmic() const { return chosen("heights", 2) == 1; }

  void addMode(Figure& figure, const QRectF& tile, std::size_t mode, const Theme& theme) const {
    const ModeAxis& axis = subject()->axes[mode];
    const Bins bins = Bins::whole(axis.mode.length, kMostIndexBins);
    std::vector<double> heights;
    for (const Tally& tally : distributions_->marginals[mode]) {
      const std::size_t bin = heights.size();
      heights.push_back(static_cast<double>(tally.entries) / (bins.endOf(bin) - bins.beginOf(bin)));
    }
    const Chart chart =
        addBars(figure.drawing, tile, bins, heights, bins.width == 1 ? "entries" : "mean entries",
                logarithmic(), factors_ ? theme.quiet : theme.series(0), theme);
    const QString caption =
        bins.width == 1 ? axis.caption()
                        : QString("%1 · bins of %2").arg(axis.caption(), countText(bins.width));
    drawBottomAxis(figure.drawing, chart.area, axis.ticks(chart.x, true), caption, theme);
    if (const auto index = selection().indexIn(mode))
      drawSelectedBand(figure.drawing, chart.column(bins, bins.of(*index)), theme);
    addComponent(figure.drawing, chart.area, mode, theme);
    const bool unknown = subject()->item.dataFacts()->absentUnknown;
    figure.probes.push_back(barProbe(
        chart, bins,
        [all = distributions_, axis, bins, mode, unknown](std::size_t bin) {
          Facts facts{{axis.title, axis.rangeLabel(bins.beginOf(bin), bins.endOf(bin))}};
          addTally(facts, all->marginals[mode][bin], unknown);
          return facts;
        },
        mode));
  }

  void addValues(Figure& figure, const QRectF& tile, const Theme& theme) const {
    const Histogram& histogram = distributions_->values;
    const Bins bins{0, static_cast<Index>(histogram.counts.size())};
    const Chart chart =
        addBars(figure.drawing, tile, bins, {histogram.counts.begin(), histogram.counts.end()},
                "entries", logarithmic(), theme.series(1), theme);
    const Scale values{histogram.low, histogram.high, chart.x.start, chart.x.end};
    const std::uint64_t leftOut = subject()->item.dataFacts()->statistics.nonFinite;
    drawBottomAxis(
        figure.drawing, chart.area, valueTicks(values, 50, histogram.wholeNumbers ? 1 : 0),
        leftOut > 0 ? "value · without " + countText(leftOut) + " NaN or Inf" : "value", theme);
    figure.probes.push_back(barProbe(chart, bins, [histogram](std::size_t bin) {
      return Facts{{"Value", valueRange(histogram, bin)},
                   {"Entries", countText(histogram.counts[bin])}};
    }));
  }

  /// A bar for each doubling of the length, between ticks at the powers of two.
  void addRowLengths(Figure& figure, const QRectF& tile, const Theme& theme) const {
    const RowLengths& lengths = *distributions_->rows;
    const Bins bins{0, static_cast<Index>(lengths.byLength.size())};
    std::vector<double> heights;
    heights.reserve(bins.end);
    for (const RowTally& tally : lengths.byLength)
      heights.push_back(static_cast<double>(tally.rows));
    const Chart chart =
        addBars(figure.drawing, tile, bins, heights, "rows", logarithmic(), theme.series(3), theme);
    Ticks ticks{{chart.x.pixel(0), "0"}};
    for (Index k = 1; k <= bins.end; ++k)
      ticks.push_back({chart.x.pixel(k), countText(std::uint64_t{1} << (k - 1))});
    const double mean =
        static_cast<double>(lengths.all.entries()) / static_cast<double>(lengths.all.rows);
    drawBottomAxis(figure.drawing, chart.area, ticks,
                   QString("row length · mean %1, longest %2")
                       .arg(numberText(mean, mean < 999 ? 3 : 10), countText(lengths.longest)),
                   theme);
    figure.probes.push_back(barProbe(chart, bins, [all = distributions_](std::size_t bin) {
      return lengthClassFacts(*all->rows, bin);
    }));
  }

  std::shared_ptr<const Distributions> distributions_;
  Summaries factors_;  ///< Of the model whose component is selected.
};

}  // namespace

std::unique_ptr<View> makeModesView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<ModesView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
