#pragma once

#include "fibra/gui/plots/attribute_colours.hpp"
#include "fibra/gui/plots/chart.hpp"
#include "fibra/view/factor_summary.hpp"

namespace fibra::gui {

enum class LoadingStyle { Curve, Bars, Points, TopList };

/// The labels that a list has room for.
inline constexpr std::size_t kTopLoadings = 5;

/// One component in one mode.
struct LoadingPlot {
  std::size_t component = 0;
  std::size_t mode = 0;
  ModeAxis axis;
  LoadingStyle style = LoadingStyle::Curve;
  std::shared_ptr<const FactorSummary> factor;  ///< By position on the axis, as `marked` is.
  std::optional<Loading> marked{};  ///< Selected or searched for. A list makes room for it.
  /// The loadings of another model's component, on the same scale; NaN where it has none.
  std::function<double(Index)> other{};
  std::vector<const Matrix*> overlays{};  ///< Factors like its own, drawn as thin lines.
  std::array<const Matrix*, 2> band{};    ///< Or as the edges of a band.
  ColoursPtr colours{};

  const ColumnSummary& column() const { return factor->columns[component]; }
  /// Those that are drawn. A curve runs through both extremes of each bin, so no spike is lost.
  std::vector<Loading> loadings() const;
};

/// With the factor's rows in the axis's order.
FactorSummary summarizeAlong(const Matrix& factor, const ModeAxis& axis, std::size_t mostBins,
                             std::size_t topCount, const Job& job);

LoadingStyle styleFor(const ModeAxis& axis);

/// Dates and numbers lie at their true distances. `labelWidth` is for a list.
void addLoadings(Figure& figure, const QRectF& area, const LoadingPlot& plot, double labelWidth,
                 const Theme& theme);

}  // namespace fibra::gui
