#pragma once

#include <array>

#include "fibra/gui/plots/chart.hpp"
#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/views/projected_view.hpp"

namespace fibra::gui {

/// A pattern, binned and coloured.
struct PatternPicture {
  std::array<ModeAxis, 2> axes;  ///< Across and down. A vector has no title for the second.
  Colouring colouring;
  Pattern pattern;
  BinColours colours;
  double largest = 0;              ///< Of the bins' magnitudes.
  QImage image;                    ///< A pixel for each bin; clear where it is empty.
  std::vector<Dominant> dominant;  ///< Beside the pattern's cells, if it is tinted.
  std::vector<std::size_t> modes;  ///< Of the axes.
  Slices slices;
  QStringList sliceNames;

  PatternPicture(std::array<ModeAxis, 2> shownAxes, Colouring by, Pattern binned,
                 const Theme& theme, std::vector<Dominant> components = {});

  /// A row for each bin that has entries.
  Numbers numbers() const;
};

/// Where the heat map lies in a frame, leaving room for the axes, the marginals and the legend.
QRectF patternArea(const Frame& frame, const ModeAxis& down,
                   double legendWidth = ColourScale::kLegendWidth);

/// The chart may show other positions than those binned: it runs ahead while the user zooms.
Figure patternFigure(const std::shared_ptr<const PatternPicture>& picture, const Chart& chart,
                     const Theme& theme, const Selection& selection = {});

}  // namespace fibra::gui
