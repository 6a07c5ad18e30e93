#pragma once

#include "fibra/gui/views/view.hpp"
#include "fibra/view/dominance.hpp"

namespace fibra::gui {

/// How a model changes the colours of its data's cells.
struct ComponentTint {
  static constexpr double kLegendWidth = 136;

  std::optional<Item> model{};  ///< Without one, nothing changes.
  bool colours = false;         ///< Each cell takes the colour of its dominant component.
  /// Cells fade unless this one is dominant.
  std::optional<std::size_t> selected{};

  QRgb apply(QRgb plain, const Dominant& dominant, const Theme& theme) const;
  void addTo(Facts& facts, const Dominant& dominant) const;
  /// For a table: the number from 1, or nothing.
  static std::variant<double, QString> numberOf(const Dominant& dominant);
  void drawLegend(Drawing& drawing, const QRectF& room, const Theme& theme) const;
  /// Says why cells are faded, if they are.
  QString note() const;
  /// Tells apart all that it can draw.
  QJsonArray key() const;
};

}  // namespace fibra::gui
