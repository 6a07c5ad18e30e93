#include "fibra/gui/plots/attribute_colours.hpp"

#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {

AttributeColours::AttributeColours(AttributePtr attribute)
    : attribute_(std::move(attribute)), scale_(std::array{1.0}, false, Theme::of(true)) {
  for (Index i = 0; i < attribute_->numbers.size() + attribute_->codes.size(); ++i) {
    anyUnknown_ = anyUnknown_ || !attribute_->isKnown(i);
    low_ = std::fmin(low_, attribute_->rank(i));
    high_ = std::fmax(high_, attribute_->rank(i));
  }
}

QColor AttributeColours::of(Index label, const Theme& theme) const {
  if (!attribute_->isKnown(label)) return theme.muted;
  return attribute_->isNumber()
             ? QColor(scale_.colour(shareBetween(attribute_->numbers[label], low_, high_)))
             : theme.component(attribute_->codes[label]);
}

std::vector<LegendEntry> AttributeColours::legend(const Theme& theme) const {
  std::vector<LegendEntry> entries;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    if (attribute_->isNumber() && low_ <= high_)
      entries.push_back({numberText(std::lerp(low_, high_, share), 3), scale_.colour(share)});
  }
  const std::vector<std::string>& levels = attribute_->levels;
  for (std::size_t k = 0; k < std::min(levels.size(), Theme::kComponentColours); ++k)
    entries.push_back({fitted(qt(levels[k]), 140), theme.component(k)});
  if (levels.size() > Theme::kComponentColours)
    entries.push_back(
        {countText(levels.size() - Theme::kComponentColours) + " more, in the same colours",
         theme.muted, Swatch::Hollow});
  if (anyUnknown_) entries.push_back({"unknown", theme.muted});
  return entries;
}

ColoursPtr coloursBy(const AttributePtr& attribute) {
  return attribute ? std::make_shared<const AttributeColours>(attribute) : nullptr;
}

}  // namespace fibra::gui
