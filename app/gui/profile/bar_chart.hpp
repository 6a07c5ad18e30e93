#pragma once

#include "fibra/gui/plots/figure.hpp"
#include "fibra/gui/plots/legend.hpp"

namespace fibra::gui {

struct Bar {
  QString name;
  std::vector<std::pair<double, QColor>> parts;  ///< From the left.
  QString note;
  Facts facts;
  bool alarming = false;

  double length() const {
    double sum = 0;
    for (const auto& part : parts) sum += part.first;
    return sum;
  }
};

struct BarChart {
  QString heading;
  bool alarming = false;
  std::vector<LegendEntry> legend{};
  std::vector<Bar> bars{};
  QString axis{};         ///< Its title if the bars are ratios, and not times.
  std::size_t group = 1;  ///< So many bars lie close together.
};

Figure barFigure(const BarChart& chart, const Frame& frame);

}  // namespace fibra::gui
