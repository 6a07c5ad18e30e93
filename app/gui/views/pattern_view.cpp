#include <algorithm>
#include <cmath>
#include <map>

#include "fibra/gui/views/pattern_figure.hpp"
#include "fibra/prepare/formula.hpp"

namespace fibra::gui {
namespace {

/// The wheel stops enlarging an axis at cells of this size.
constexpr double kLargestCell = 80;

constexpr double kMostMarkedIndices = 1e6;

/// Moves the scale to show `span` positions from `from`, as far as the mode allows.
Scale showing(Scale scale, double from, double span, Index length) {
  const double whole = std::max<double>(length, 1);
  span = std::clamp(span, 1.0, whole);
  scale.from = std::clamp(from, 0.0, whole - span);
  scale.to = std::min(scale.from + span, whole);
  return scale;
}

/// Single cells while each gets a pixel; otherwise bins of two pixels, which are easier to see.
Bins binsFor(const Scale& scale, Index length) {
  const auto from = static_cast<Index>(scale.from);
  const auto to = static_cast<Index>(std::ceil(scale.to));
  const auto pixels = static_cast<std::size_t>(scale.pixels());
  return Bins::covering(from, to, std::max<Index>(length, 1),
                        to - from <= pixels ? pixels : pixels / 2);
}

class PatternView : public ProjectedView {
 public:
  PatternView(SubjectPtr subject, QJsonObject state)
      : ProjectedView(std::move(subject), std::move(state), {"Across", "Down"}) {}

  Task prepare(const Frame& frame) override {
    const Chart view = chart(frame);
    const auto shown = axes();
    const std::array bins{binsFor(view.x, shown[0].mode.length),
                          binsFor(view.y, shown[1].mode.length)};
    QJsonArray request{choices(), frame.theme.dark};
    for (const Bins& each : bins)
      request << qint64{each.begin} << qint64{each.end} << qint64{each.width};
    if (!isNew(request)) return {};

    return [this, bins, shown, data = subject(), tensor = subject()->tensor, modes = shownModes(),
            slices = slices(), by = colouring(), order = ordering(), known = orders_,
            theme = frame.theme](const Job& job) -> Completion {
      auto orders = known;
      auto labelled = shown;
      std::ranges::move(orderedAxes(*data, modes, order, orders, job), labelled.begin());
      std::array<PatternAxis, 2> sides;
      for (std::size_t k = 0; k < modes.size(); ++k)
        sides[k] = {modes[k], bins[k], labelled[k].order};
      Pattern pattern = binPattern(*tensor, sides[0], sides[1], slices, job);
      std::vector<Dominant> dominant;
      if (by.tint.model) {
        const CpPtr model = by.tint.model->modelAs<CpModel>();
        dominant = Dominance(*model, modes, slices, job).in(pattern, sides[0], sides[1], job);
      }
      auto picture = std::make_shared<PatternPicture>(labelled, by, std::move(pattern), theme,
                                                      std::move(dominant));
      picture->modes = modes;
      picture->slices = slices;
      for (const auto& [mode, index] : slices)
        picture->sliceNames << qt(tensor->modes()[mode].title(mode) + ": " +
                                  tensor->modes()[mode].label(index));
      return [this, picture, orders] {
        picture_ = picture;
        orders_ = orders;
      };
    };
  }

  Figure figure(const Frame& frame) const override {
    if (subject()->tensor->entryCount() == 0)
      return messageFigure(frame, "This data set has no entries.");
    if (!picture_ || picture_->modes != shownModes()) return {};
    return patternFigure(picture_, chart(frame), frame.theme, selection());
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    return picture_ ? picture_->numbers() : Numbers();
  }

  Drag drag() const override { return Drag::ZoomToRegion; }

  void zoom(const Frame& frame, QPointF around, double factor) override {
    const auto zoomAxis = [factor](const Scale& scale, double pixel) {
      const double span = scale.to - scale.from;
      const double next = std::max(span / factor, std::min(span, scale.pixels() / kLargestCell));
      const double fixed = std::clamp(scale.value(pixel), scale.from, scale.to);
      return std::pair(fixed - (fixed - scale.from) * next / span, next);
    };
    const Chart view = chart(frame);
    const auto [left, width] = zoomAxis(view.x, around.x());
    const auto [top, height] = zoomAxis(view.y, around.y());
    show({left, top, width, height});
  }

  void zoomTo(const Frame& frame, const QRectF& region) override {
    const Chart view = chart(frame);
    const QRectF part = region & view.area;
    if (part.isEmpty()) return;
    show({QPointF(std::floor(view.x.value(part.left())), std::floor(view.y.value(part.top()))),
          QPointF(std::ceil(view.x.value(part.right())), std::ceil(view.y.value(part.bottom())))});
  }

  void pan(const Frame& frame, QPointF by) override {
    const Chart view = chart(frame);
    show({view.x.value(view.x.start - by.x()), view.y.value(view.y.start - by.y()),
          view.x.to - view.x.from, view.y.to - view.y.from});
  }

  std::string zoomedCells(const Frame& frame) const override {
    if (!zoomed() || !picture_ || picture_->modes != shownModes()) return {};
    const Modes& modes = subject()->tensor->modes();
    const Chart view = chart(frame);
    std::string formula;
    const auto add = [&](std::size_t mode, const std::vector<Index>& indices) {
      if (indices.size() < modes[mode].length)
        formula += (formula.empty() ? "" : " and ") + prepare::formulaFor(modes, mode, indices);
    };
    for (std::size_t k = 0; k < picture_->modes.size(); ++k) {
      const Scale& scale = k == 0 ? view.x : view.y;
      if (scale.to - scale.from > kMostMarkedIndices) return {};
      std::vector<Index> indices;
      for (auto at = static_cast<Index>(scale.from); at < scale.to; ++at)
        indices.push_back(picture_->axes[k].indexAt(at));
      add(picture_->modes[k], indices);
    }
    for (const auto& [mode, index] : slices()) add(mode, {index});
    return formula;
  }

 private:
  std::array<ModeAxis, 2> axes() const {
    std::array<ModeAxis, 2> axes{ModeAxis{{1}, {}}, ModeAxis{{1}, {}}};
    std::ranges::transform(shownModes(), axes.begin(),
                           [&](std::size_t n) { return subject()->axes[n]; });
    return axes;
  }

  Chart chart(const Frame& frame) const {
    const auto [across, down] = axes();
    QRectF area = patternArea(frame, down, colouring().legendWidth());
    const Index columns = across.mode.length;
    const Index rows = down.mode.length;
    if (rows == columns && rows > 1) {
      const double side = std::floor(std::min(area.width(), area.height()));
      area = {area.left() + std::floor((area.width() - side) / 2), area.top(), side, side};
    }
    return {
        area,
        showing({0, 1, area.left(), area.right()}, zoomPart(0, 0), zoomPart(2, columns), columns),
        showing({0, 1, area.top(), area.bottom()}, zoomPart(1, 0), zoomPart(3, rows), rows)};
  }

  void show(const QRectF& positions) {
    const auto [across, down] = axes();
    setZoom({positions.x(), positions.y(), positions.width(), positions.height()});
    if (positions.width() >= across.mode.length && positions.height() >= down.mode.length)
      resetZoom();
  }

  KnownOrders orders_;
  std::shared_ptr<const PatternPicture> picture_;
};

}  // namespace

std::unique_ptr<View> makePatternView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<PatternView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
