#pragma once

#include "fibra/gui/plots/figure.hpp"

namespace fibra::gui {

/// From the farthest point to the nearest.
void paint(QPainter& painter, const Cloud& cloud);

}  // namespace fibra::gui
