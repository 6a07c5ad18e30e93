#pragma once

#include "fibra/gui/plots/figure.hpp"

namespace fibra::gui {

/// What a processor can turn smoothly, with QPainter or with software OpenGL.
inline constexpr std::size_t kPointsWhileMoving = 12'000;

/// From the farthest point to the nearest.
void paint(QPainter& painter, const Cloud& cloud);

}  // namespace fibra::gui
