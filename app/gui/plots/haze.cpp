#include "fibra/gui/plots/haze.hpp"

#include <QPainter>
#include <cmath>

namespace fibra::gui {
namespace {

/// The optical depth of all but the thickest lines of sight.
constexpr float kThickDepth = 3.5F;
constexpr double kThickQuantile = 0.97;
/// What the faintest bins add up to along a usual line of sight.
constexpr float kTraceDepth = 0.06F;
constexpr float kSheetTraceDepth = 0.15F;

float quantile(std::vector<float> values, double share) {
  std::erase(values, 0.0F);
  if (values.empty()) return 0;
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

/// With its colours times its opacity.
using Pixel = std::array<float, 4>;

QImage imageOf(const std::vector<Pixel>& pixels, std::size_t width) {
  QImage image = newImage(width, pixels.size() / width);
  image.reinterpretAsFormat(QImage::Format_ARGB32_Premultiplied);
  std::ranges::transform(pixels, reinterpret_cast<QRgb*>(image.bits()), [](const Pixel& p) {
    return qRgba(static_cast<int>(p[0]), static_cast<int>(p[1]), static_cast<int>(p[2]),
                 static_cast<int>(p[3]));
  });
  return image;
}

void blend(Pixel* corner, std::size_t pitch, std::size_t columns, std::size_t rows, QRgb colour,
           float opacity) {
  const Pixel own{1.0F * qRed(colour), 1.0F * qGreen(colour), 1.0F * qBlue(colour), 255};
  for (std::size_t row = 0; row < rows; ++row) {
    for (Pixel& pixel : std::span(corner + row * pitch, columns)) {
      for (std::size_t c = 0; c < own.size(); ++c) pixel[c] += opacity * (own[c] - pixel[c]);
    }
  }
}

}  // namespace

Haze::Haze(Edges edges, std::vector<Bin> bins, bool sheets)
    : edges_(std::move(edges)), bins_(std::move(bins)) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    layers_[axis].resize(edges_[axis].size() - 1);
    for (std::uint32_t k = 0; k < bins_.size(); ++k) layers_[axis][bins_[k].at[axis]].push_back(k);
  }
  expose(sheets);
}

void Haze::expose(bool sheets) {
  std::array<float, 3> thick{};
  std::array<float, 3> filled{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t u = (axis + 1) % 3;
    const std::size_t v = (axis + 2) % 3;
    std::vector<float> depths(layers_[u].size() * layers_[v].size());
    std::vector<float> lengths = depths;
    for (const Bin& bin : bins_) {
      const std::size_t line = bin.at[u] * layers_[v].size() + bin.at[v];
      depths[line] += bin.density * thickness(axis, bin.at[axis]);
      lengths[line] += thickness(axis, bin.at[axis]);
    }
    thick[axis] = quantile(std::move(depths), kThickQuantile);
    filled[axis] = quantile(std::move(lengths), 0.5);
  }
  if (sheets) {
    thick.fill(thick[2]);
    filled.fill(filled[2] * kTraceDepth / kSheetTraceDepth);
  }
  std::ranges::sort(thick);
  std::ranges::sort(filled);
  const float scale = thick[1] > 0 ? kThickDepth / thick[1] : 0;
  for (Bin& bin : bins_) bin.density = bin.density * scale + kTraceDepth / filled[1];
}

void Haze::singleOut(std::size_t axis, Index layer) {
  for (Bin& bin : bins_)
    bin.density *= bin.at[axis] == layer ? 0.6F / thickness(axis, layer) : 0.12F;
}

/// Shear and warp (Lacroute and Levoy): the layers that face the viewer most are laid over each
/// other, each shifted by its depth, and the whole is then mapped to the screen.
Raster Haze::seenBy(const Camera& camera, const QRectF& area, bool coarse) const {
  const QVector3D towards = camera.towardsViewer();
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int k) { return std::abs(towards[k]); });
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  const float side = coarse ? 192 : 512;
  const QVector3D shear = -towards / towards[axis];
  const auto extent = [&](int k) { return 1 + std::abs(shear[k]); };
  const auto width = static_cast<std::size_t>(side * extent(u)) + 3;
  std::vector<Pixel> pixels(width * (static_cast<std::size_t>(side * extent(v)) + 3));
  const auto placesAt = [&](int k, float depth) {
    std::vector<std::size_t> places(edges_[k].size());
    std::ranges::transform(edges_[k], places.begin(), [&](float edge) {
      return static_cast<std::size_t>(
          std::lround(side * (edge + shear[k] * depth + extent(k) / 2)));
    });
    return places;
  };
  const auto layers = static_cast<Index>(layers_[axis].size());
  for (Index step = 0; step < layers; ++step) {
    const Index layer = towards[axis] > 0 ? step : layers - 1 - step;
    const float thick = thickness(axis, layer);
    const int parts = static_cast<int>(std::ceil(thick * side / 4.5F));
    for (int part = 0; part < parts; ++part) {
      const float depth = edges_[axis][layer] + thick * (part + 0.5F) / parts;
      const std::vector<std::size_t> columns = placesAt(u, depth);
      const std::vector<std::size_t> rows = placesAt(v, depth);
      const float path = thick / parts / std::abs(towards[axis]);
      for (const std::uint32_t k : layers_[axis][layer]) {
        const auto& [at, colour, density] = bins_[k];
        blend(&pixels[rows[at[v]] * width + columns[at[u]]], width,
              columns[at[u] + 1] - columns[at[u]], rows[at[v] + 1] - rows[at[v]], colour,
              density * path / (1 + density * path));
      }
    }
  }

  const auto onScreen = [&](float column, float row) {
    QVector3D place;
    place[u] = column / side - extent(u) / 2;
    place[v] = row / side - extent(v) / 2;
    return camera.project(place) - area.topLeft();
  };
  const QPointF origin = onScreen(0, 0);
  const QPointF across = (onScreen(side, 0) - origin) / side;
  const QPointF down = (onScreen(0, side) - origin) / side;
  QImage screen =
      newImage(static_cast<std::size_t>(area.width()), static_cast<std::size_t>(area.height()));
  screen.fill(Qt::transparent);
  {
    QPainter painter(&screen);
    painter.setRenderHint(QPainter::SmoothPixmapTransform, !coarse);
    painter.setTransform({across.x(), across.y(), down.x(), down.y(), origin.x(), origin.y()});
    painter.drawImage(0, 0, imageOf(pixels, width));
  }
  return {screen, {area.topLeft(), QSizeF(screen.size())}, area};
}

std::optional<std::size_t> Haze::binAt(const Camera& camera, QPointF pixel) const {
  constexpr int kSteps = 900;
  constexpr float kStep = 1.8F / kSteps;
  const QPointF offset = (pixel - camera.origin) / camera.pixelsPerUnit;
  const QVector3D middle =
      camera.right * static_cast<float>(offset.x()) - camera.up * static_cast<float>(offset.y());
  std::optional<std::size_t> best;
  float most = 0;
  float light = 1;
  for (int step = kSteps / 2; step > -kSteps / 2; --step) {
    const QVector3D place = middle + camera.towardsViewer() * (step * kStep);
    std::array<Index, 3> at{};
    for (int k = 0; k < 3; ++k)
      at[k] =
          static_cast<Index>(std::ranges::upper_bound(edges_[k], place[k]) - edges_[k].begin() - 1);
    const auto found = std::ranges::lower_bound(bins_, at, {}, &Bin::at);
    if (found == bins_.end() || found->at != at) continue;
    if (light * found->density > most) {
      most = light * found->density;
      best = found - bins_.begin();
    }
    light *= std::exp(-found->density * kStep);
  }
  return best;
}

}  // namespace fibra::gui
