#pragma once

#include "fibra/gui/plots/figure.hpp"

namespace fibra::gui {

/// Bins in the unit cube around the origin that give off and absorb light. They are composited here
/// and not by OpenGL, so that the screen and a file get one picture, and a computer without a
/// graphics card gets it quickly.
class Haze {
 public:
  struct Bin {
    std::array<Index, 3> at{};
    QRgb colour = 0;
    float density = 0;  ///< Its optical depth over the cube's side.
  };
  /// For each axis, where its bins begin and the last one ends, from −0.5 to 0.5.
  using Edges = std::array<std::vector<float>, 3>;

  /// The bins are sorted. Their densities are scaled so that the thickest parts are nearly opaque,
  /// and raised so that every bin leaves a trace. Thin `sheets` are judged from above alone.
  Haze(Edges edges, std::vector<Bin> bins, bool sheets);

  /// Makes one layer along an axis solid, and the rest faint.
  void singleOut(std::size_t axis, Index layer);

  Raster seenBy(const Camera& camera, const QRectF& area, bool coarse) const;
  /// The bin that gives that pixel the most of its colour.
  std::optional<std::size_t> binAt(const Camera& camera, QPointF pixel) const;

 private:
  float thickness(std::size_t axis, Index layer) const {
    return edges_[axis][layer + 1] - edges_[axis][layer];
  }
  void expose(bool sheets);

  Edges edges_;
  std::vector<Bin> bins_;
  std::array<std::vector<std::vector<std::uint32_t>>, 3> layers_;  ///< The bins of each.
};

}  // namespace fibra::gui
