#include <numeric>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/gui/views/view.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/view/maps.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostMapBins = 200;
constexpr std::size_t kMostComponentMaps = 60;

struct MapPanel {
  Matrix values;
  ColourScale scale{};
  QImage image{};
  std::vector<Segment> contours{};

  /// The scale is that of `range`. A value below zero by under 2% of the peak is taken for noise.
  void colour(std::vector<double> range, bool contoured, const Theme& theme) {
    std::erase_if(range, [](double value) { return std::isnan(value); });
    const auto [low, high] = rangeWithZero(range);
    const double peak = std::max(-low, high);
    scale = ColourScale(std::array{low < -0.02 * peak ? low : 0, high}, false, theme);
    image = newImage(values.columns(), values.rows());
    for (int i = 0; i < image.height(); ++i) {
      for (int j = 0; j < image.width(); ++j)
        image.setPixel(j, image.height() - 1 - i,
                       std::isnan(values(i, j)) ? 0 : scale.colour(values(i, j)));
    }
    for (int tenths = scale.diverging() ? -9 : 1; contoured && tenths < 10; tenths += 2)
      std::ranges::copy(contourOf(values, peak * tenths / 10), std::back_inserter(contours));
  }
};

struct MapPicture {
  MapPlane plane;
  bool ofFit = false;
  QString slices{};
  std::vector<MapPanel> panels{};
};

class MapsView : public View {
 public:
  using View::View;

  std::vector<Control> controls() const override {
    const auto [across, up] = planeModes();
    std::vector<Control> controls{showControl(), modeControl("across", "Across", 0),
                                  modeControl("up", "Up", 0)};
    controls[1].current = static_cast<qint64>(across);
    controls[2].current = static_cast<qint64>(up);
    controls[1].namesModes = controls[2].namesModes = true;
    for (std::size_t n = 0; showsFit() && n < subject()->axes.size(); ++n) {
      const ModeAxis& axis = subject()->axes[n];
      const QString key = QString("slice %1").arg(n + 1);
      if (n != across && n != up)
        controls.push_back({key, axis.title, {}, chosen(key, qint64{axis.mode.length} + 1), &axis});
    }
    return controls;
  }

  void choose(const QString& key, qint64 option) override {
    const auto [across, up] = planeModes();
    View::choose("across",
                 static_cast<qint64>(key == "up" && std::cmp_equal(option, across) ? up : across));
    View::choose("up",
                 static_cast<qint64>(key == "across" && std::cmp_equal(option, up) ? across : up));
    View::choose(key, option);
  }

  Task prepare(const Frame& frame) override {
    QJsonArray request{frame.theme.dark};
    Slices slices;
    for (const Control& each : controls()) {
      request << each.current;
      if (each.sliced != nullptr && each.current > 0)
        slices.push_back({static_cast<std::size_t>(each.sliced - subject()->axes.data()),
                          static_cast<Index>(each.current - 1)});
    }
    if (!isNew(request) || cellsOf(subject()->item.shape) == 0) return {};
    return [this, slices, model = subject(), modes = planeModes(), ofFit = showsFit(),
            theme = frame.theme](const Job& job) -> Completion {
      const Shape& shape = model->item.shape;
      auto made =
          std::make_shared<MapPicture>(MapPlane{modes,
                                                {Bins::whole(shape[modes[0]], kMostMapBins),
                                                 Bins::whole(shape[modes[1]], kMostMapBins)}},
                                       ofFit);
      for (const auto& [mode, index] : slices)
        made->slices += " · " + model->axes[mode].label(index);
      if (ofFit) {
        const Item& data = model->relatives.data.value();
        for (Matrix& map :
             fitMaps(*data.tensor(job), *model->cp, fittedModel(model->item, data).absentUnknown,
                     made->plane, slices, job))
          made->panels.push_back({std::move(map)});
      }
      for (std::size_t r = 0; !ofFit && r < std::min(model->cp->rank(), kMostComponentMaps); ++r)
        made->panels.push_back({componentMap(*model->cp, r, made->plane)});
      // All share one scale, but for the residual.
      const std::size_t sharing = ofFit ? 2 : made->panels.size();
      std::vector<double> shared;
      for (std::size_t k = 0; k < sharing; ++k)
        std::ranges::copy(made->panels[k].values.values(), std::back_inserter(shared));
      const bool smooth = isSmooth(model->axes[modes[0]]) && isSmooth(model->axes[modes[1]]);
      for (std::size_t k = 0; k < made->panels.size(); ++k) {
        job.throwIfStopped();
        const std::span own = made->panels[k].values.values();
        made->panels[k].colour(k < sharing ? shared : std::vector(own.begin(), own.end()),
                               smooth && k < sharing, theme);
      }
      return [this, made] { picture_ = made; };
    };
  }

  Figure figure(const Frame& frame) const override {
    if (!picture_) return {};
    std::vector<std::size_t> shown;
    for (std::size_t k = 0; k < picture_->panels.size(); ++k) {
      if (picture_->ofFit ? !frame.leavesOut(titleOf(k)) : !isLeftOut(frame, subject()->item, k))
        shown.push_back(k);
    }
    if (shown.empty()) return messageFigure(frame, "There is no map to show.");
    const double legend = picture_->ofFit ? 0 : 62;
    const QSizeF least(gutter() + (picture_->ofFit ? 186 : 116), 190);
    const std::vector<QRectF> tiles =
        tilesIn({0, 0, std::max(frame.size.width() - legend, least.width()), frame.size.height()},
                shown.size(), least);
    Figure figure;
    figure.extent = {tiles[0].right() + legend, tiles.back().bottom()};
    for (std::size_t k = 0; k < tiles.size(); ++k) {
      QRectF tile = tiles[k].translated(-frame.scroll);
      tile.setHeight(std::min(tile.height(), 1.1 * tile.width()));
      if (tile.intersects({{}, frame.size})) addPanel(figure, tile, shown[k], frame.theme);
    }
    if (legend > 0)
      picture_->panels[0].scale.drawLegend(
          figure.drawing,
          {frame.size.width() - legend, 0, legend, std::min(frame.size.height(), 220.0)},
          "of its\npeak", false, frame.theme);
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    if (!picture_) return {};
    const auto& bins = picture_->plane.bins;
    Numbers table{{axisOf(0).title, axisOf(1).title}, {}};
    for (std::size_t k = 0; k < picture_->panels.size(); ++k) table.headings << titleOf(k);
    for (std::size_t cell = 0; cell < bins[0].count() * bins[1].count(); ++cell) {
      Numbers::Row& row = table.rows.emplace_back();
      row = {axisOf(0).plainLabel(bins[0].beginOf(cell % bins[0].count())),
             axisOf(1).plainLabel(bins[1].beginOf(cell / bins[0].count()))};
      for (const MapPanel& panel : picture_->panels) {
        const double value = panel.values.values()[cell];
        std::isnan(value) ? row.emplace_back(QString()) : row.emplace_back(value);
      }
    }
    return table;
  }

 private:
  static bool isSmooth(const ModeAxis& axis) {
    return axis.kind == ModeKind::Numbers || axis.kind == ModeKind::Unlabelled;
  }

  Control showControl() const {
    QStringList options{"components"};
    if (subject()->relatives.data) options << "data, model and residual";
    return control("show", "Show", options);
  }
  bool showsFit() const { return showControl().current == 1; }

  /// It starts with the last two modes that have an order of their own.
  std::array<std::size_t, 2> planeModes() const {
    const auto& axes = subject()->axes;
    std::vector<std::size_t> modes(axes.size());
    std::iota(modes.begin(), modes.end(), std::size_t{0});
    std::ranges::stable_partition(
        modes, [&](std::size_t n) { return axes[n].kind == ModeKind::Categories; });
    const std::array usual{modes[modes.size() - 2], modes.back()};
    const std::array<std::size_t, 2> asked{
        static_cast<std::size_t>(chosen("across", std::ssize(axes), static_cast<qint64>(usual[0]))),
        static_cast<std::size_t>(chosen("up", std::ssize(axes), static_cast<qint64>(usual[1])))};
    return asked[0] != asked[1] ? asked : usual;
  }

  const ModeAxis& axisOf(std::size_t side) const {
    return subject()->axes[picture_->plane.modes[side]];
  }
  double gutter() const { return gutterFor(std::min(axisOf(1).labelWidth(), 80.0)); }
  QString titleOf(std::size_t panel) const {
    return picture_->ofFit ? std::array{"Data", "Model", "Residual"}[panel]
                           : plainTitle(subject()->item, panel);
  }

  void addPanel(Figure& figure, const QRectF& tile, std::size_t k, const Theme& theme) const {
    const MapPanel& panel = picture_->panels[k];
    const std::array bins = picture_->plane.bins;
    const QRectF area =
        tile.adjusted(gutter(), 26, picture_->ofFit ? -72 : -10, -kBottomAxisHeight - 2);
    const Chart chart = Chart::rising(area, 0, bins[0].end, 0, bins[1].end);
    Drawing& drawing = figure.drawing;
    drawing.add(
        Label{fitted(titleOf(k) + picture_->slices, tile.right() - area.left(), TextStyle::Heading),
              {area.left(), tile.top() + 13},
              kRightOf,
              theme.text,
              TextStyle::Heading});
    drawing.add(Raster{panel.image,
                       chart.between(0, 1.0 * bins[0].width * bins[0].count(), 0,
                                     1.0 * bins[1].width * bins[1].count()),
                       area});
    const auto place = [&](double x, double y) {
      return QPointF(std::min(chart.x.pixel(x * bins[0].width), area.right()),
                     std::max(chart.y.pixel(y * bins[1].width), area.top()));
    };
    for (const auto& [x0, y0, x1, y1] : panel.contours)
      drawing.add(Line{{place(x0, y0), place(x1, y1)},
                       panel.scale.diverging() ? theme.text : QColor(Qt::white),
                       0.6});
    Scale spaced = chart.y;
    spaced.end = (spaced.start + spaced.end) / 2;
    Ticks ticks = axisOf(1).ticks(axisOf(1).kind == ModeKind::Numbers ? spaced : chart.y, false);
    for (Tick& tick : ticks)
      tick.pixel = axisOf(1).kind == ModeKind::Numbers ? chart.y.pixel(spaced.value(tick.pixel))
                                                       : tick.pixel;
    drawLeftAxis(drawing, area, ticks, axisOf(1).title, gutter(), theme);
    drawBottomAxis(drawing, area, axisOf(0).ticks(chart.x, true), axisOf(0).caption(), theme, 12);
    if (picture_->ofFit)
      panel.scale.drawLegend(drawing, {area.right() - 4, tile.top(), 72, tile.height()}, {}, false,
                             theme);

    const auto read = [=, picture = picture_, title = titleOf(k), across = axisOf(0),
                       up = axisOf(1)](QPointF point) -> std::optional<Hit> {
      const auto column = binAt(chart.x, bins[0], point.x());
      const auto row = binAt(chart.y, bins[1], point.y());
      if (!column || !row) return std::nullopt;
      const double value = picture->panels[k].values(*row, *column);
      return Hit{
          {{across.title, across.rangeLabel(bins[0].beginOf(*column), bins[0].endOf(*column))},
           {up.title, up.rangeLabel(bins[1].beginOf(*row), bins[1].endOf(*row))},
           {title, std::isnan(value) ? "unknown" : numberText(value, 4)}},
          chart.between(bins[0].beginOf(*column), bins[0].endOf(*column), bins[1].beginOf(*row),
                        bins[1].endOf(*row)),
          {picture->ofFit ? std::nullopt : std::optional(k)}};
    };
    figure.probes.push_back({area, read});
  }

  std::shared_ptr<const MapPicture> picture_;
};

}  // namespace

std::unique_ptr<View> makeMapsView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<MapsView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
