#pragma once

#include <QColor>
#include <cmath>
#include <cstddef>

namespace fibra::gui {

/// The colours of the window and of its plots.
struct Theme {
  bool dark = false;
  QColor page;   ///< Behind plots and tables.
  QColor panel;  ///< Behind the bars and side panels.
  QColor text;
  QColor muted;
  QColor rule;
  QColor accent;
  QColor onAccent;
  QColor selection;
  QColor quiet;  ///< Bars that should not draw the eye.
  QColor warning;

  static Theme of(bool dark) {
    if (dark) {
      return {true,     0x171a20, 0x1f232b, 0xe4e8ef, 0x9ba5b5, 0x39404d,
              0x6ea8ff, 0x10141b, 0x2b3c59, 0x4a648f, 0xf2b05e};
    }
    return {false,    0xffffff, 0xf4f6f9, 0x1c2330, 0x5f6b7e, 0xd5dae3,
            0x2362c8, 0xffffff, 0xdbe7fa, 0xa7bde3, 0x9a4e00};
  }

  /// Okabe and Ito's colours, which colour-blind readers can tell apart.
  QColor series(std::size_t number) const {
    constexpr QRgb kOnLight[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9};
    constexpr QRgb kOnDark[] = {0x56b4e9, 0xf0803c, 0x21bd92, 0xdb8fb9, 0xe6ac2e, 0xf0e442};
    return (dark ? kOnDark : kOnLight)[number % 6];
  }

  static constexpr std::size_t kComponentColours = 18;
  /// The series' colours, then darker and paler ones.
  QColor component(std::size_t number) const {
    constexpr QRgb kMore[] = {0x7b52ab, 0x8c564b, 0x8f9a1b, 0xc2185b, 0x00a5b5, 0xff5fc8,
                              0xb9a2e0, 0xd9a58b, 0x8fd18a, 0xff8f8f, 0x2f6f4f, 0x3d4fa1};
    const std::size_t k = number % kComponentColours;
    return k < 6 ? series(k) : QColor(kMore[k - 6]).lighter(dark ? 115 : 100);
  }
};

/// That share of the way to the page's colour.
inline QRgb faded(QRgb colour, const QColor& page, double share) {
  const auto mixed = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(colour), channel(page.rgb()), share));
  };
  return qRgb(mixed(qRed), mixed(qGreen), mixed(qBlue));
}

}  // namespace fibra::gui
