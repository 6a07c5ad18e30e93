#include <ranges>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/legend.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/model_views.hpp"
#include "fibra/models/parafac2_model.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/view/mode_kind.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostSlices = 60;
/// Beyond this, a slice is drawn by the extremes of its runs.
constexpr std::size_t kMostPoints = 1200;

/// One component's loadings in one slice, by position.
struct SliceProfile {
  Index slice = 0;
  QPolygonF points{};
};

struct Profiles {
  std::vector<std::vector<SliceProfile>> components;
  std::size_t slices = 0;
};

Profiles profilesOf(const Parafac2Model& model, const Job& job) {
  Profiles all{std::vector<std::vector<SliceProfile>>(model.rank())};
  for (std::size_t first = 0, end = 0; first < model.profileRows(); first = end) {
    job.throwIfStopped();
    while (end < model.profileRows() && model.sliceOf(end) == model.sliceOf(first)) ++end;
    if (++all.slices > kMostSlices) continue;
    const std::size_t run = (end - first) / kMostPoints + 1;
    for (std::size_t r = 0; r < model.rank(); ++r) {
      SliceProfile& trace = all.components[r].emplace_back(model.sliceOf(first));
      for (std::size_t row = first; row < end; row += run) {
        const std::size_t peak =
            std::ranges::max(std::views::iota(row, std::min(row + run, end)), {},
                             [&](std::size_t k) { return std::abs(model.profile(k)[r]); });
        trace.points << QPointF(model.indexOf(peak) + 0.5, model.profile(peak)[r]);
      }
    }
  }
  return all;
}

class ProfilesView : public View {
 public:
  using View::View;

  std::vector<Control> controls() const override {
    return {control("what", "Show", {"a plot", "the table"})};
  }

  Task prepare(const Frame& /*frame*/) override {
    if (!isNew({numberedTitles(subject()->item, model()->rank()).join('\n')})) return {};
    return [this, own = model(),
            titles = componentTitles(subject()->item, 0)](const Job& job) -> Completion {
      return [this, all = std::make_shared<const Profiles>(profilesOf(*own, job)),
              table = std::make_shared<const Table>(profileTable(own, titles))] {
        profiles_ = all;
        table_ = table;
      };
    };
  }

  std::optional<Listing> listing() const override {
    return chosen("what", 2) == 1 ? std::optional(Listing{table_}) : std::nullopt;
  }

  Figure figure(const Frame& frame) const override {
    if (!profiles_) return {};
    const Theme& theme = frame.theme;
    const ModeAxis& slices = subject()->axes[model()->slicesMode()];
    std::vector<LegendEntry> legend;
    for (const SliceProfile& trace : profiles_->components[0]) {
      if (legend.size() < Theme::kComponentColours)
        legend.push_back({slices.label(trace.slice), theme.component(legend.size())});
    }
    if (profiles_->slices > kMostSlices)
      legend.push_back(
          {QString("%1 of %2 are drawn; the table has all")
               .arg(countText(profiles_->components[0].size()), countText(profiles_->slices)),
           theme.page});
    Figure figure;
    const double top = 10 + drawLegend(figure.drawing, {14, 4 - frame.scroll.y()},
                                       frame.size.width() - 28, legend, theme);
    const std::size_t count = profiles_->components.size();
    const std::size_t columns = count > 2 && frame.size.width() > 600 ? 2 : 1;
    const std::size_t rows = (count + columns - 1) / columns;
    const QSizeF cell(frame.size.width() / columns,
                      std::max((frame.size.height() - top) / rows, 150.0));
    figure.extent = {0, top + rows * cell.height()};
    for (std::size_t r = 0; r < count; ++r) {
      const std::size_t row = r / columns;
      addPanel(figure,
               {{r % columns * cell.width(), top + row * cell.height() - frame.scroll.y()}, cell},
               r, theme);
    }
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    Numbers table;
    if (!profiles_) return table;
    const ModeAxis& slices = subject()->axes[model()->slicesMode()];
    const ModeAxis& along = subject()->axes[model()->varyingMode()];
    table.headings << "component" << slices.title << along.title << "loading";
    for (std::size_t r = 0; r < profiles_->components.size(); ++r) {
      for (const auto& [slice, points] : profiles_->components[r]) {
        for (const QPointF& point : points)
          table.rows.push_back({r + 1.0, slices.plainLabel(slice),
                                along.plainLabel(static_cast<Index>(point.x())), point.y()});
      }
    }
    return table;
  }

 private:
  std::shared_ptr<const Parafac2Model> model() const {
    return modelAs<Parafac2Model>(subject()->model);
  }

  void addPanel(Figure& figure, const QRectF& room, std::size_t component,
                const Theme& theme) const {
    const std::vector<SliceProfile>& traces = profiles_->components[component];
    const ModeAxis& along = subject()->axes[model()->varyingMode()];
    std::vector<double> values;
    for (const SliceProfile& trace : traces)
      std::ranges::transform(trace.points, std::back_inserter(values), &QPointF::y);
    const auto [low, high] = rangeWithZero(values);
    const double gutter = gutterFor(textWidth("−0.25"));
    const QRectF area = room.adjusted(gutter + 8, 22, -16, -kBottomAxisHeight);
    const Chart chart = Chart::rising(area, 0, along.mode.length, low, high);
    Drawing& drawing = figure.drawing;
    drawing.add(
        Label{fitted(numberedTitle(subject()->item, component), area.width(), TextStyle::Heading),
              {area.left(), room.top() + 10},
              kRightOf,
              theme.text,
              TextStyle::Heading});
    const Ticks ticks = valueTicks(chart.y, 28);
    drawGridLines(drawing, area, ticks, theme);
    drawLeftAxis(drawing, area, ticks, "loading", gutter, theme);
    drawBottomAxis(drawing, area, along.ticks(chart.x, true), along.caption(), theme);
    const auto pixel = [chart](QPointF point) {
      return QPointF(chart.x.pixel(point.x()), chart.y.pixel(point.y()));
    };
    for (std::size_t k = 0; k < traces.size(); ++k) {
      Line curve{{}, theme.component(k), 1.3};
      Boxes dots{{}, theme.component(k)};
      for (const QPointF& point : traces[k].points) {
        curve.points << pixel(point);
        dots.rectangles.push_back(QRectF(-1.5, -1.5, 3, 3).translated(pixel(point)));
      }
      // Names have no order for a curve to follow.
      along.kind == ModeKind::Categories ? drawing.add(std::move(dots))
                                         : drawing.add(std::move(curve));
    }
    figure.probes.push_back(
        {area,
         [=, all = profiles_, slices = subject()->axes[model()->slicesMode()]](QPointF pointer) {
           std::optional<Hit> hit;
           double nearest = 12;
           for (const auto& [slice, points] : all->components[component]) {
             for (const QPointF& point : points) {
               if (QLineF(pixel(point), pointer).length() >= nearest) continue;
               nearest = QLineF(pixel(point), pointer).length();
               hit = {{{slices.title, slices.label(slice)},
                       {along.title, along.label(static_cast<Index>(point.x()))},
                       {"Loading", numberText(point.y(), 4)}},
                      QRectF(-4, -4, 8, 8).translated(pixel(point))};
             }
           }
           return hit;
         }});
  }

  std::shared_ptr<const Profiles> profiles_;
  TablePtr table_;
};

}  // namespace

std::unique_ptr<View> makeProfilesView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<ProfilesView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
