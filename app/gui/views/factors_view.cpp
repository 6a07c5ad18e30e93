#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/plots/scatter_figure.hpp"
#include "fibra/gui/views/loading_plot.hpp"
#include "fibra/gui/views/view.hpp"
#include "fibra/view/factor_summary.hpp"

namespace fibra::gui {
namespace {

constexpr QSizeF kLeastFactorTile(132, 240);
constexpr double kTitleHeight = 26;

/// A factor as a heat map: indices down, components across.
struct FactorMap {
  std::size_t mode = 0;
  ModeAxis axis;
  FactorSummary summary;  ///< By position on the axis.
  QImage image{};
};

struct FactorMaps {
  std::vector<FactorMap> maps;
  ColourScale scale;

  /// Each column is shown relative to its own peak, so that modes of any length share one legend.
  void colour(const Theme& theme) {
    std::vector<double> range{1};
    for (const FactorMap& map : maps) {
      const auto negative = [](const ColumnSummary& column) {
        return column.overall.low.value < 0;
      };
      if (std::ranges::any_of(map.summary.columns, negative)) range.push_back(-1);
    }
    scale = ColourScale(range, false, theme);
    for (FactorMap& map : maps) {
      const auto& columns = map.summary.columns;
      map.image = newImage(columns.size(), map.summary.bins.count());
      for (int r = 0; r < map.image.width(); ++r) {
        const double peak = std::abs(columns[r].overall.strongest().value);
        for (int bin = 0; bin < map.image.height(); ++bin) {
          map.image.setPixel(
              r, bin, scale.colour(peak > 0 ? columns[r].bins[bin].strongest().value / peak : 0));
        }
      }
    }
  }
};

void addMap(Figure& figure, const QRectF& tile, const std::shared_ptr<const FactorMap>& map,
            const ModeAxis& axis, std::optional<std::size_t> component, std::optional<Index> index,
            const Theme& theme) {
  const Bins bins = map->summary.bins;
  const Bins components{0, static_cast<Index>(map->summary.columns.size())};
  const double gutter = std::min(std::ceil(axis.labelWidth()) + 14, tile.width() * 0.5);
  const QRectF area = tile.adjusted(gutter, kTitleHeight, -8, -kBottomAxisHeight - 2);
  const Chart chart{area,
                    {0, 1.0 * components.end, area.left(), area.right()},
                    {0, 1.0 * axis.mode.length, area.top(), area.bottom()}};
  figure.drawing.add(
      Label{fitted(axis.order ? axis.caption() : axis.title, area.width() + 8, TextStyle::Heading),
            {area.left(), tile.top() + 11},
            kRightOf,
            theme.text,
            TextStyle::Heading});
  figure.drawing.add(Raster{
      map->image, chart.between(0, components.end, 0, 1.0 * bins.width * bins.count()), area});
  drawLeftAxis(figure.drawing, area, axis.ticks(chart.y, false), {}, gutter, theme);
  drawBottomAxis(figure.drawing, area, ModeAxis{{components.end}, {}}.ticks(chart.x, true),
                 "component", theme, 12);

  if (component) drawSelectedSpot(figure.drawing, chart.column(components, *component), theme);
  if (index) {
    const QRectF row =
        chart.between(0, components.end, axis.positionOf(*index), axis.positionOf(*index) + 1.0);
    drawSelectedSpot(figure.drawing, row, theme);
  }

  const auto read = [=](QPointF point) -> std::optional<Hit> {
    const auto r = binAt(chart.x, components, point.x());
    const auto bin = binAt(chart.y, bins, point.y());
    if (!r || !bin) return std::nullopt;
    const Loading loading = map->summary.columns[*r].bins[*bin].strongest();
    Hit hit{{{"Component", countText(*r + 1)},
             {axis.title, axis.label(loading.index)},
             {"Loading", numberText(loading.value, 4)}},
            chart.between(*r, *r + 1.0, bins.beginOf(*bin), bins.endOf(*bin)),
            {r, {{map->mode, axis.indexAt(loading.index)}}}};
    if (bins.width > 1) {
      hit.facts.emplace_back("Strongest of", axis.rangeLabel(bins.beginOf(*bin), bins.endOf(*bin)));
    }
    return hit;
  };
  figure.probes.push_back({area, read});
}

class FactorsView : public View {
 public:
  using View::View;

  std::vector<Control> controls() const override {
    const Control show = control("show", "Show", {"heat maps", "scatter"});
    if (mostColumns() == 0) return {};
    std::vector<Control> all = scattered()
                                   ? std::vector{show, scatterMode(), direction(0), direction(1)}
                                   : std::vector{show, mapMode()};
    if (byAttribute().options.size() > 1) all.push_back(byAttribute());
    return all;
  }

  QString hint() const override { return "Point to read a loading. Click to select its label."; }

  Task prepare(const Frame& frame) override {
    if (mostColumns() == 0) return {};
    return scattered() ? prepareScatter() : prepareMaps(frame);
  }

  Figure figure(const Frame& frame) const override {
    if (mostColumns() == 0) return messageFigure(frame, "This model has no components.");
    Figure figure;
    if (scattered() && scatter_) addScatter(figure, {{}, frame.size}, scatterPlot(), frame.theme);
    if (!scattered() && maps_) addMaps(figure, frame);
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    if (scattered() && scatter_) return scatterPlot().numbers();
    Numbers numbers{{"mode", "label", "component", "loading"}, {}};
    if (!maps_) return numbers;
    for (const FactorMap& map : maps_->maps) {
      const ModeAxis& axis = map.axis;
      for (std::size_t r = 0; r < map.summary.columns.size(); ++r) {
        for (const Extremes& bin : map.summary.columns[r].bins) {
          const auto [index, value] = bin.strongest();
          numbers.rows.push_back({axis.title, axis.plainLabel(index), r + 1.0, value});
        }
      }
    }
    return numbers;
  }

 private:
  bool scattered() const { return chosen("show", 2) == 1; }
  std::size_t mostColumns() const {
    return std::ranges::max_element(subject()->factors(), {}, &Matrix::columns)->columns();
  }

  Control byAttribute() const {
    return scattered() ? attributeControl("Colour", scatterMode().current, "none")
                       : attributeControl("Order", {}, "natural");
  }

  Control mapMode() const {
    QStringList options{"all"};
    for (const ModeAxis& axis : subject()->axes) options << axis.title;
    return control("mode", "Mode", options);
  }

  /// The scatter starts with the longest mode of categories, whose labels say the most.
  Control scatterMode() const {
    const auto& axes = subject()->axes;
    const auto best = std::ranges::max_element(axes, {}, [](const ModeAxis& axis) {
      return std::pair(axis.kind == ModeKind::Categories, axis.mode.length);
    });
    Control mode = modeControl("points", "Mode", best - axes.begin());
    mode.namesModes = true;
    return mode;
  }

  /// Across starts with the selected component.
  Control direction(int which) const {
    const std::size_t rank = subject()->factors()[scatterMode().current].columns();
    const std::size_t first = selection().componentOf(subject()->item).value_or(0);
    const std::size_t usual = which == 0 ? first : first == 0 && rank > 1 ? 1 : 0;
    Control list = control(which == 0 ? "across" : "up", which == 0 ? "Across" : "Up",
                           numberedTitles(subject()->item, rank), static_cast<qint64>(usual));
    list.namesModes = true;
    return list;
  }

  Task prepareScatter() {
    const qint64 mode = scatterMode().current;
    const qint64 across = direction(0).current;
    const qint64 up = direction(1).current;
    if (!isNew({"scatter", mode, across, up, byAttribute().current})) return {};
    scatter_.reset();
    return [this, mode, across, up, model = subject(),
            by = attributeIn(byAttribute(), mode)](const Job& job) -> Completion {
      const Matrix& factor = model->factors()[mode];
      const auto placeOf = [&](Index i) { return std::pair(factor(i, across), factor(i, up)); };
      return [this, colours = coloursBy(by),
              scatter = std::make_shared<const Scatter>(
                  makeScatter(static_cast<Index>(factor.rows()), placeOf, kScatterGrid, job))] {
        scatter_ = scatter;
        colours_ = colours;
      };
    };
  }

  ScatterPlot scatterPlot() const {
    const std::size_t mode = scatterMode().current;
    const Control across = direction(0);
    const Control up = direction(1);
    ScatterPlot plot{scatter_, mode, subject()->axes[mode], across.options[across.current],
                     up.options[up.current]};
    plot.colours = colours_;
    const Matrix& factor = subject()->factors()[mode];
    if (const auto i = selection().indexIn(mode))
      plot.selected = {*i, factor(*i, across.current), factor(*i, up.current)};
    return plot;
  }

  Task prepareMaps(const Frame& frame) {
    const qint64 only = mapMode().current;
    const std::size_t order = subject()->axes.size();
    const double height =
        tiles(frame, only == 0 ? order : 1)[0].height() - kTitleHeight - kBottomAxisHeight - 2;
    if (!isNew({only, height, frame.theme.dark, byAttribute().current})) return {};
    AttributeList by;
    for (std::size_t n = 0; n < order; ++n) by.push_back(attributeIn(byAttribute(), n));
    return [this, only, height, by, model = subject(),
            theme = frame.theme](const Job& job) -> Completion {
      auto result = std::make_shared<FactorMaps>();
      for (std::size_t n = 0; n < model->axes.size(); ++n) {
        if (only != 0 && std::cmp_not_equal(only, n + 1)) continue;
        ModeAxis axis = model->axes[n];
        if (by[n]) axis = sortedAxis(axis, *by[n]);
        result->maps.push_back(
            {n, axis,
             summarizeAlong(model->factors()[n], axis, static_cast<std::size_t>(height), 0, job)});
      }
      result->colour(theme);
      return [this, result] { maps_ = result; };
    };
  }

  void addMaps(Figure& figure, const Frame& frame) const {
    const auto places = tiles(frame, maps_->maps.size());
    const QRectF legend(frame.size.width() - ColourScale::kLegendWidth, 0,
                        ColourScale::kLegendWidth, frame.size.height());
    figure.extent = {places.back().right() + legend.width(), places.back().bottom()};
    figure.probes.push_back({legend, [](QPointF) { return std::nullopt; }});
    for (std::size_t k = 0; k < places.size(); ++k) {
      const FactorMap& map = maps_->maps[k];
      addMap(figure, places[k].translated(-frame.scroll), {maps_, &map}, map.axis,
             selection().componentOf(subject()->item), selection().indexIn(map.mode), frame.theme);
    }
    figure.drawing.fill(legend, frame.theme.page);
    maps_->scale.drawLegend(figure.drawing, legend, "loading ÷\nits column’s\npeak", false,
                            frame.theme);
  }

  /// Wide enough for two pixels of each component.
  std::vector<QRectF> tiles(const Frame& frame, std::size_t count) const {
    const QSizeF least(std::max(kLeastFactorTile.width(), 2.0 * mostColumns() + 80),
                       kLeastFactorTile.height());
    const double width =
        std::max(frame.size.width() - ColourScale::kLegendWidth - 6, least.width());
    return tilesIn({6, 0, width, frame.size.height()}, count, least);
  }

  std::shared_ptr<const FactorMaps> maps_;
  std::shared_ptr<const Scatter> scatter_;
  ColoursPtr colours_;
};

}  // namespace

std::unique_ptr<View> makeFactorsView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<FactorsView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
