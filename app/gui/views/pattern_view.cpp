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

/// As the saved state numbers them.
enum class Order { Natural, Busiest, Similar };

/// Times keep their own order. So do numbers, unless they are taken for names.
bool canOrder(const ModeAxis& axis, bool numbersToo) {
  return (axis.kind == ModeKind::Categories || axis.kind == ModeKind::Unlabelled ||
          (axis.kind == ModeKind::Numbers && numbersToo)) &&
         axis.mode.length > 1 && axis.mode.length <= kMaxOrderedLength;
}

bool bothNumbers(const std::array<ModeAxis, 2>& axes) {
  return axes[0].kind == ModeKind::Numbers && axes[1].kind == ModeKind::Numbers;
}

/// Those worked out so far: by count under {mode, mode}, by similarity under {mode, other mode}.
using Orders = std::map<std::pair<std::size_t, std::size_t>, OrderPtr>;

OrderPtr orderOf(const SparseTensor& tensor, std::size_t mode, std::size_t other, Orders& known,
                 const Job& job) {
  OrderPtr& order = known[{mode, other}];
  if (!order && mode == other) order = busiestFirst(tensor, mode, job);
  if (!order) {
    const auto both = similarTogether(tensor, mode, other, job);
    order = both[0];
    known[{other, mode}] = both[1];
  }
  return order;
}

class PatternView : public ProjectedView {
 public:
  PatternView(SubjectPtr subject, QJsonObject state)
      : ProjectedView(std::move(subject), std::move(state), {"Across", "Down"}) {}

  std::vector<Control> controls() const override {
    std::vector<Control> controls = ProjectedView::controls();
    const auto shown = axes();
    if (canOrder(shown[0], bothNumbers(shown)) || canOrder(shown[1], bothNumbers(shown)) ||
        !shownAttributes().isEmpty())
      controls.push_back(orderControl());

    return controls;
  }

  Task prepare(const Frame& frame) override {
    const Chart view = chart(frame);
    const auto shown = axes();
    const std::array bins{binsFor(view.x, shown[0].mode.length),
                          binsFor(view.y, shown[1].mode.length)};
    QJsonArray request{choices(), frame.theme.dark};
    for (const Bins& each : bins)
      request << qint64{each.begin} << qint64{each.end} << qint64{each.width};
    if (!isNew(request)) return {};

    const Control ordering = orderControl();
    const qint64 group = ordering.current - (ordering.options.size() - shownAttributes().size());
    AttributeList groups;
    for (const std::size_t n : shownModes())
      groups.push_back(
          findAttribute(subject()->attributes[n], shownAttributes().value(group).toStdString()));
    return [this, bins, shown, groups, tensor = subject()->tensor, modes = shownModes(),
            slices = slices(), by = colouring(),
            order = group < 0 ? static_cast<Order>(ordering.current) : Order::Natural,
            known = orders_, theme = frame.theme](const Job& job) -> Completion {
      auto orders = known;
      auto labelled = shown;
      std::array<PatternAxis, 2> sides;
      for (std::size_t k = 0; k < modes.size(); ++k) {
        const bool similar = order == Order::Similar;
        if (groups[k]) {
          labelled[k] = sortedAxis(shown[k], *groups[k]);
        } else if (order != Order::Natural && canOrder(shown[k], similar || bothNumbers(shown))) {
          labelled[k].order = orderOf(*tensor, modes[k], modes[similar ? 1 - k : k], orders, job);
          if (shown[k].kind == ModeKind::Numbers) labelled[k].kind = ModeKind::Categories;
        }
        sides[k] = {modes[k], bins[k], labelled[k].order};
      }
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

  QStringList shownAttributes() const {
    QStringList names;
    for (const std::size_t n : shownModes()) {
      for (const AttributePtr& each : subject()->attributes[n]) names << qt(each->name);
    }
    names.removeDuplicates();
    return names;
  }

  Control orderControl() const {
    const auto categories = [](const ModeAxis& axis) { return axis.kind == ModeKind::Categories; };
    const auto shown = axes();
    const auto [shorter, longer] = std::minmax(shown[0].mode.length, shown[1].mode.length);
    const bool comparable = shorter > 1 && longer <= kMaxOrderedLength &&
                            (canOrder(shown[0], bothNumbers(shown)) || canOrder(shown[1], false));
    QStringList options{"natural", "busiest"};
    if (comparable) options << "similar";
    options << shownAttributes();
    return control("order", "Order", options, std::ranges::any_of(shown, categories) ? 1 : 0);
  }

  Chart chart(const Frame& frame) const {
    const auto [across, down] = axes();
    const QRectF area = patternArea(frame, down, colouring().tint.colours);
    const Index columns = across.mode.length;
    const Index rows = down.mode.length;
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

  Orders orders_;
  std::shared_ptr<const PatternPicture> picture_;
};

}  // namespace

std::unique_ptr<View> makePatternView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<PatternView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
