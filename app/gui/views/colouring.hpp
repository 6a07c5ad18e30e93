#pragma once

#include "fibra/gui/plots/attribute_colours.hpp"
#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/views/component_tint.hpp"
#include "fibra/view/pattern.hpp"

namespace fibra::gui {

/// What the colour of a cell stands for.
struct Colouring {
  bool counts = false;
  bool logarithmic = false;
  bool absentUnknown = false;  ///< A cell without colour is unknown, not zero.
  ComponentTint tint{};
  /// For each shown mode, if the colour is that of an attribute: null where the mode lacks it.
  AttributeList attributes{};

  double valueOf(const Tally& tally) const {
    return counts ? static_cast<double>(tally.entries) : tally.sum;
  }
  bool byGroup() const { return tint.colours || !attributes.empty(); }
  double legendWidth() const {
    return byGroup() ? ComponentTint::kLegendWidth : ColourScale::kLegendWidth;
  }
  QString title() const {
    return QString(counts ? "entries" : "sum") + (logarithmic ? " (log)" : "");
  }
};

/// Adds a bin's sum and number of entries to a read-out.
void addTally(Facts& facts, const Tally& tally, bool absentUnknown = false);

/// Gives the bins of a picture their colours.
class BinColours {
 public:
  BinColours() = default;
  /// `values` are those of the bins.
  BinColours(Colouring by, std::span<const double> values, const Theme& theme);

  /// `indices` has a label for each shown mode. `dominant` is null without a tint.
  QRgb of(double value, std::span<const Index> indices, const Dominant* dominant) const;
  /// Without `emptyName`, it has no swatch for empty cells.
  void drawLegend(Drawing& drawing, const QRectF& room, const char* emptyName) const;

 private:
  Colouring by_;
  Theme theme_;
  ColourScale scale_;
  std::vector<ColoursPtr> groups_;  ///< Beside the attributes.
};

}  // namespace fibra::gui
