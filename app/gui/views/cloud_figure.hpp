#pragma once

#include "fibra/gui/plots/haze.hpp"
#include "fibra/gui/plots/numbers.hpp"
#include "fibra/gui/views/colouring.hpp"
#include "fibra/gui/views/subject.hpp"
#include "fibra/view/volume.hpp"

namespace fibra::gui {

/// A tensor's cells in the unit cube: a few as points, and many as a haze of bins.
struct CloudPicture {
  std::vector<std::size_t> modes;
  std::vector<ModeAxis> axes;
  Slices slices;
  Colouring colouring;
  Volume volume;
  bool asPoints = false;
  bool hasBlocks =
      false;  ///< The axes are ordered by component, and their groups are drawn as boxes.
  std::optional<Slice> plane{};  ///< A direction, and a position along it.
  QString caption{};

  std::vector<Dominant> dominant{};  ///< Beside the voxels, if they are tinted.
  BinColours colours{};
  std::vector<CloudPoint> points{};
  std::optional<Haze> haze{};

  /// Drops all but this share of the voxels: those of the largest magnitude.
  void keepStrongest(double share);
  /// Makes the points or the haze.
  void colour(const Theme& theme);

  /// Where a position's near edge lies, from −0.5 to 0.5.
  float placeOf(std::size_t direction, double position) const;
  QVector3D middleOf(const Voxel& voxel) const;
  Numbers numbers() const;
};

/// Within `area`, with the legend on its right.
Figure cloudFigure(const std::shared_ptr<const CloudPicture>& picture, const Frame& frame,
                   const QRectF& area, const Camera& camera, const Selection& selection);

}  // namespace fibra::gui
