#include "fibra/gui/views/colouring.hpp"

namespace fibra::gui {

void addTally(Facts& facts, const Tally& tally, bool absentUnknown) {
  const char* absent = absentUnknown ? "unknown" : "empty";
  facts.emplace_back(tally.entries == 1 ? "Value" : "Sum",
                     tally.entries == 0 ? absent : numberText(tally.sum));
  facts.emplace_back("Entries", countText(tally.entries));
}

BinColours::BinColours(Colouring by, std::span<const double> values, const Theme& theme)
    : by_(std::move(by)),
      theme_(theme),
      scale_(values, by_.logarithmic, theme),
      groups_(by_.attributes.size()) {
  std::ranges::transform(by_.attributes, groups_.begin(), coloursBy);
}

QRgb BinColours::of(double value, std::span<const Index> indices, const Dominant* dominant) const {
  std::optional<QRgb> shared;
  for (std::size_t k = 0; k < groups_.size(); ++k) {
    if (!groups_[k]) continue;
    const QRgb own = groups_[k]->of(indices[k], theme_).rgb();
    shared = shared.value_or(own) == own ? own : theme_.rule.rgb();
  }
  const QRgb plain = shared.value_or(scale_.colour(value));
  return dominant != nullptr ? by_.tint.apply(plain, *dominant, theme_) : plain;
}

void BinColours::drawLegend(Drawing& drawing, const QRectF& room, const char* emptyName) const {
  if (by_.tint.colours) return by_.tint.drawLegend(drawing, room, theme_);
  const auto first =
      std::ranges::find_if(groups_, [](const ColoursPtr& each) { return each != nullptr; });
  if (first == groups_.end())
    return scale_.drawLegend(drawing, room, by_.title(), emptyName != nullptr, theme_, emptyName);
  std::vector<LegendEntry> entries = (*first)->legend(theme_);
  if (std::ranges::count(groups_, nullptr) + 1 < std::ssize(groups_))
    entries.push_back({"between groups", theme_.rule});
  drawLegendColumn(drawing, room, qt((*first)->attribute().name), entries, theme_);
}

}  // namespace fibra::gui
