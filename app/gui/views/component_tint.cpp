#include "fibra/gui/views/component_tint.hpp"

#include <cmath>

#include "fibra/gui/plots/legend.hpp"

namespace fibra::gui {
namespace {

/// Colours would repeat beyond the palette, so the later components share a grey.
QColor colourOf(std::size_t component, std::optional<std::size_t> selected, const Theme& theme) {
  if (component < Theme::kComponentColours || component == selected)
    return theme.component(component);
  return theme.muted;
}

}  // namespace

QRgb ComponentTint::apply(QRgb plain, const Dominant& dominant, const Theme& theme) const {
  const QRgb colour = colours ? colourOf(dominant.component, selected, theme).rgb() : plain;
  if (!selected || dominant.component == *selected) return colour;
  return faded(colour, theme.page, 0.8);
}

void ComponentTint::addTo(Facts& facts, const Dominant& dominant) const {
  if (dominant.component == Dominant::kNone) return;
  facts.emplace_back("Dominant", numberedTitle(*model, dominant.component));
  facts.emplace_back("Its share", percentText(dominant.share, 0));
}

std::variant<double, QString> ComponentTint::numberOf(const Dominant& dominant) {
  if (dominant.component == Dominant::kNone) return QString();
  return dominant.component + 1.0;
}

void ComponentTint::drawLegend(Drawing& drawing, const QRectF& room, const Theme& theme) const {
  const std::size_t rank = model->modelFacts()->weights.size();
  const std::size_t listed = std::min(rank, Theme::kComponentColours);
  std::vector<LegendEntry> entries(listed + 1,
                                   {rank > listed ? "another, or none" : "none", theme.muted});
  for (std::size_t r = 0; r < listed; ++r)
    entries[r] = {numberedTitle(*model, r), theme.component(r)};
  drawLegendColumn(drawing, room, "dominant component", entries, theme);
}

QString ComponentTint::note() const {
  if (!selected) return {};
  return QString("Faded unless “%1” is dominant").arg(numberedTitle(*model, *selected));
}

QJsonArray ComponentTint::key() const {
  if (!model) return {};
  return {static_cast<qint64>(model->id), colours, selected ? static_cast<qint64>(*selected) : -1,
          numberedTitles(*model, model->annotations.componentNames.size()).join('\n')};
}

}  // namespace fibra::gui
