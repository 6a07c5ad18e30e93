#include <QtMath>

#include "fibra/base/format.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/views/cloud_figure.hpp"
#include "fibra/gui/views/projected_view.hpp"

namespace fibra::gui {
namespace {

constexpr std::size_t kMostVolumeBins = 128;
/// More cells than this are drawn as a haze. So are fewer, if they hide each other.
constexpr std::size_t kMostCloudPoints = 12'000;
constexpr std::size_t kFewPoints = 500;
constexpr double kCrowded = 0.1;
/// Beyond so many entries, the pass that would list single cells is not tried.
constexpr std::size_t kMostListedEntries = 5'000'000;
constexpr qint64 kBoxSteps = 100;
constexpr std::array kKeptShares{1.0, 0.3, 0.1, 0.03, 0.01};
constexpr const char* kHeading = "LOOK INSIDE";

void fill(CloudPicture& picture, const SparseTensor& tensor, const VolumeAxes& axes,
          const Job& job) {
  picture.volume = binVolume(tensor, axes, picture.slices, job);
  const std::size_t filled = picture.volume.voxels.size();
  const auto bins =
      static_cast<double>(axes[0].bins.count() * axes[1].bins.count() * axes[2].bins.count());
  if (filled > kMostCloudPoints ||
      (filled > kFewPoints && filled > kCrowded * bins && axes[2].mode) ||
      tensor.entryCount() > kMostListedEntries)
    return;
  if (std::optional cells = listCells(tensor, axes, picture.slices, kMostCloudPoints, job)) {
    picture.volume = std::move(*cells);
    picture.asPoints = true;
  }
}

QString captionOf(const CloudPicture& picture, std::size_t filled) {
  QStringList widths;
  for (std::size_t k = 0; k < picture.axes.size(); ++k)
    widths << countText(picture.volume.axes[k].bins.width);
  const bool cells = widths.count("1") == widths.size();
  QString caption =
      qt(cells ? formatCount(filled, "cell", "cells") : formatCount(filled, "bin", "bins"));
  if (!cells) caption += " of " + widths.join(" × ") + " cells";
  if (picture.volume.voxels.size() < filled)
    caption = "The strongest " + countText(picture.volume.voxels.size()) + " of " + caption;
  const ModeAxis& first = picture.axes[0];
  if (first.order && first.order->caption == kBusiestFirst && first.mode.labels &&
      first.mode.length > 3 && !picture.plane)
    caption += QString(". The busiest %1: %2, %3, %4")
                   .arg(first.title, first.label(0), first.label(1), first.label(2));
  if (const auto& plane = picture.plane)
    caption += ". Pattern shows " + picture.axes[plane->mode].title + ' ' +
               picture.axes[plane->mode].label(plane->index);
  return caption;
}

class CloudView : public ProjectedView {
 public:
  CloudView(SubjectPtr subject, QJsonObject state)
      : ProjectedView(std::move(subject), std::move(state), {"Across", "Back", "Up"}) {}

  std::vector<Control> controls() const override {
    std::vector<Control> all = ProjectedView::controls();
    const auto add = [&](Control own) {
      own.heading = kHeading;
      own.beside = true;
      all.push_back(std::move(own));
    };
    // The bar has no room for it beside three modes.
    if (const auto order = std::ranges::find(all, "order", &Control::key); order != all.end()) {
      Control moved = std::move(*order);
      all.erase(order);
      add(std::move(moved));
    }
    add(control("keep", "Strongest", {"all", "30%", "10%", "3%", "1%"}));
    QStringList planes{"none"};
    for (const std::size_t mode : shownModes()) {
      add(boxControl(mode));
      planes << subject()->axes[mode].title;
    }
    if (shownModes().size() == 3) add(control("plane", "Plane", planes));
    if (const std::optional cut = plane()) {
      const qint64 steps = planeSteps(binsAlong(cut->mode));
      add({.key = "at",
           .label = "at",
           .options = {},
           .current = chosen("at", steps + 1, steps / 2),
           .steps = steps});
    }
    return all;
  }

  void share(const QString& key, QJsonObject& tabs) const override {
    ProjectedView::share(key, tabs);
    const std::optional cut = plane();
    if (!cut || !picture_ || picture_->modes != shownModes() || (key != "plane" && key != "at"))
      return;
    std::vector<std::size_t> others = shownModes();
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(cut->mode));
    Slices fixed = slices();
    fixed.push_back({picture_->modes[cut->mode], picture_->axes[cut->mode].indexAt(cut->index)});
    tabs["Pattern"] = patternOf(others[0], others[1], fixed, tabs["Pattern"].toObject());
  }

  Task prepare(const Frame& frame) override {
    if (!isNew({choices(), frame.theme.dark})) return {};
    VolumeAxes sides;
    const std::vector<std::size_t> modes = shownModes();
    for (std::size_t k = 0; k < std::min(modes.size(), sides.size()); ++k)
      sides[k] = {modes[k], binsAlong(k)};
    const CloudPicture empty{.modes = modes,
                             .axes = {},
                             .slices = slices(),
                             .colouring = colouring(),
                             .volume = {sides, {}},
                             .plane = plane()};
    return
        [this, empty, data = subject(), order = ordering(), known = orders_, theme = frame.theme,
         share = kKeptShares.at(chosen("keep", kKeptShares.size()))](const Job& job) -> Completion {
          auto orders = known;
          const auto picture = std::make_shared<CloudPicture>(empty);
          picture->axes = orderedAxes(*data, picture->modes, order, orders, job);
          picture->hasBlocks = order.model.has_value();
          VolumeAxes axes = empty.volume.axes;
          for (std::size_t k = 0; k < picture->axes.size(); ++k)
            axes[k].order = picture->axes[k].order;
          fill(*picture, *data->tensor, axes, job);
          const std::size_t filled = picture->volume.voxels.size();
          picture->keepStrongest(share);
          picture->caption = captionOf(*picture, filled);
          if (const auto& tinting = picture->colouring.tint.model) {
            const CpPtr model = tinting->modelAs<CpModel>();
            picture->dominant =
                Dominance(*model, picture->modes, picture->slices, job).in(picture->volume, job);
          }
          picture->colour(theme);
          return [this, picture, orders] {
            picture_ = picture;
            orders_ = orders;
          };
        };
  }

  Figure figure(const Frame& frame) const override {
    if (!picture_) return {};
    if (picture_->volume.voxels.empty())
      return messageFigure(frame, "There are no entries to show.");
    return cloudFigure(picture_, frame, areaIn(frame), camera(frame), selection());
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    return picture_ ? picture_->numbers() : Numbers();
  }

  Drag drag() const override { return Drag::Orbit; }

  void orbit(QPointF by) override {
    Pose next = pose();
    next.azimuth -= by.x() * 0.4;
    next.elevation += by.y() * 0.4;
    setPose(next);
  }

  void zoom(const Frame& frame, QPointF around, double factor) override {
    Pose next = pose();
    const Camera now = camera(frame);
    const double size = std::clamp(next.size * factor, kSmallest, kLargest);
    next.shift += (around - now.origin) * (next.size / size - 1) / now.pixelsPerUnit;
    next.size = size;
    setPose(next);
  }

  void pan(const Frame& frame, QPointF by) override {
    Pose next = pose();
    next.shift += by / camera(frame).pixelsPerUnit;
    setPose(next);
  }

 private:
  static constexpr double kSmallest = 0.5;
  static constexpr double kLargest = 30;

  struct Pose {
    double azimuth;  ///< Degrees.
    double elevation;
    double size;
    QPointF shift;  ///< In sides of the cube.
  };

  Pose pose() const {
    return {zoomPart(0, 32),
            std::clamp(zoomPart(1, 30), -90.0, 90.0),
            std::clamp(zoomPart(2, 1), kSmallest, kLargest),
            {std::clamp(zoomPart(3, 0), -2.0, 2.0), std::clamp(zoomPart(4, 0), -2.0, 2.0)}};
  }
  void setPose(const Pose& pose) {
    setZoom({pose.azimuth, pose.elevation, pose.size, pose.shift.x(), pose.shift.y()});
  }

  /// The positions of a direction that lie within the clipping box.
  Bins binsAlong(std::size_t direction) const {
    const std::size_t mode = shownModes()[direction];
    const std::uint64_t length = std::max<Index>(subject()->item.shape[mode], 1);
    const Control box = boxControl(mode);
    const auto [low, high] = std::minmax({box.current, box.upper.value()});
    const auto from =
        static_cast<Index>(std::min<std::uint64_t>(length * low / kBoxSteps, length - 1));
    const auto to =
        static_cast<Index>(std::max<std::uint64_t>(length * high / kBoxSteps, from + 1));
    return Bins::covering(from, to, static_cast<Index>(length), kMostVolumeBins);
  }

  Control boxControl(std::size_t mode) const {
    const QString key = QString("box %1").arg(mode + 1);
    return {.key = key,
            .label = subject()->axes[mode].title,
            .options = {},
            .current = chosen(key, kBoxSteps + 1),
            .heading = kHeading,
            .beside = true,
            .steps = kBoxSteps,
            .upper = chosen(key + " to", kBoxSteps + 1, kBoxSteps)};
  }

  /// A direction, and a position within the box.
  std::optional<Slice> plane() const {
    const qint64 direction = chosen("plane", std::ssize(shownModes()) + 1) - 1;
    if (direction < 0 || shownModes().size() < 3) return std::nullopt;
    const Bins bins = binsAlong(direction);
    const qint64 steps = planeSteps(bins);
    const qint64 step = chosen("at", steps + 1, steps / 2);
    return Slice{static_cast<std::size_t>(direction),
                 static_cast<Index>(bins.begin + step * (bins.end - bins.begin - 1) / steps)};
  }

  static qint64 planeSteps(const Bins& bins) {
    return std::clamp<qint64>(bins.end - bins.begin - 1, 1, 1'000'000);
  }

  QRectF areaIn(const Frame& frame) const {
    return {0, 0, std::max(frame.size.width() - colouring().legendWidth(), 1.0),
            frame.size.height()};
  }

  Camera camera(const Frame& frame) const {
    const Pose now = pose();
    const auto azimuth = static_cast<float>(qDegreesToRadians(std::fmod(now.azimuth, 360)));
    const auto elevation = static_cast<float>(qDegreesToRadians(now.elevation));
    const QVector3D right(std::cos(azimuth), std::sin(azimuth), 0);
    const QVector3D up(-right.y() * std::sin(elevation), right.x() * std::sin(elevation),
                       std::cos(elevation));
    const QRectF area = areaIn(frame);
    const double unit =
        now.size *
        std::max(std::min((area.width() - 240) / 1.42, (area.height() - 56) / 1.6), 30.0);
    return {right, up, area.center() + QPointF(10, -8) + now.shift * unit, unit};
  }

  KnownOrders orders_;
  std::shared_ptr<const CloudPicture> picture_;
};

}  // namespace

std::unique_ptr<View> makeCloudView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<CloudView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
