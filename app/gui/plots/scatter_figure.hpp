#pragma once

#include "fibra/gui/plots/attribute_colours.hpp"
#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/numbers.hpp"
#include "fibra/view/scatter.hpp"

namespace fibra::gui {

/// The side of the grid that a crowded scatter is thinned on.
inline constexpr std::size_t kScatterGrid = 160;

/// The indices of one mode as points.
struct ScatterPlot {
  std::shared_ptr<const Scatter> scatter;
  std::size_t mode = 0;
  ModeAxis axis;
  QString across;
  QString up;
  std::optional<ScatterPoint> selected{};
  ColoursPtr colours{};

  Numbers numbers() const;
};

/// Labels the points from the outside inwards, wherever there is room.
void addScatter(Figure& figure, const QRectF& tile, const ScatterPlot& plot, const Theme& theme);

}  // namespace fibra::gui
