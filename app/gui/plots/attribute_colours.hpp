#pragma once

#include "fibra/gui/plots/colour_scale.hpp"
#include "fibra/gui/plots/legend.hpp"
#include "fibra/tensor/attribute.hpp"

namespace fibra::gui {

/// A colour for each label by an attribute: one for each group, or a scale for numbers.
class AttributeColours {
 public:
  /// Goes through all the numbers, so it is made off the GUI thread.
  explicit AttributeColours(AttributePtr attribute);

  const Attribute& attribute() const { return *attribute_; }
  QColor of(Index label, const Theme& theme) const;
  std::vector<LegendEntry> legend(const Theme& theme) const;

 private:
  AttributePtr attribute_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
  bool anyUnknown_ = false;
  ColourScale scale_;
};

using ColoursPtr = std::shared_ptr<const AttributeColours>;

/// Null for null.
ColoursPtr coloursBy(const AttributePtr& attribute);

}  // namespace fibra::gui
