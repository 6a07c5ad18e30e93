#include "fibra/gui/plots/colour_scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fibra::gui {
namespace {

// Viridis is by van der Walt and Smith; blue to red is Moreland's.
constexpr QRgb kViridis[] = {0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c,
                             0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725};
constexpr QRgb kDivergingOnLight[] = {0x3b4cc0, 0x8db0fe, 0xd6d6d6, 0xf49a7b, 0xb40426};
constexpr QRgb kDivergingOnDark[] = {0x9ccaff, 0x4f84c9, 0x454a54, 0xc06c38, 0xffb877};

/// A diverging logarithmic scale is linear below this share of its largest magnitude.
constexpr double kSmallestSignedShare = 1e-6;

std::span<const QRgb> stopsFor(bool diverging, const Theme& theme) {
  if (diverging) return theme.dark ? kDivergingOnDark : kDivergingOnLight;
  // The darkest of viridis would vanish on a dark page.
  return std::span(kViridis).subspan(theme.dark ? 1 : 0);
}

QRgb blend(std::span<const QRgb> stops, double share) {
  const double at = share * static_cast<double>(stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(at), stops.size() - 2);
  const auto mix = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(stops[stop]), channel(stops[stop + 1]), at - stop));
  };
  return qRgb(mix(qRed), mix(qGreen), mix(qBlue));
}

}  // namespace

ColourScale::ColourScale(std::span<const double> values, bool logarithmic, const Theme& theme) {
  double largest = 0;
  double smallest = std::numeric_limits<double>::max();
  bool negative = false;
  for (const double value : values) {
    anyNotFinite_ = anyNotFinite_ || !std::isfinite(value);
    if (value == 0 || !std::isfinite(value)) continue;
    largest = std::max(largest, std::abs(value));
    smallest = std::min(smallest, std::abs(value));
    negative = negative || value < 0;
  }
  high_ = largest > 0 ? largest : 1;
  low_ = negative ? -high_ : 0;
  if (logarithmic && largest > 0) {
    floor_ = negative ? std::max(smallest, largest * kSmallestSignedShare) : smallest;
  }
  for (std::size_t k = 0; k < table_.size(); ++k) {
    table_[k] = blend(stopsFor(negative, theme), static_cast<double>(k) / 255);
  }
}

double ColourScale::share(double value) const {
  double result = 0;
  if (floor_ == 0) {
    result = shareBetween(value, low_, high_);
  } else if (diverging()) {
    result = 0.5 + 0.5 * std::asinh(value / floor_) / std::asinh(high_ / floor_);
  } else if (value > 0) {
    result = shareBetween(std::log(value), std::log(floor_), std::log(high_));
  }
  return result > 0 ? std::min(result, 1.0) : 0;
}

QRgb ColourScale::colour(double value) const {
  return std::isfinite(value) ? table_[qRound(share(value) * 255)] : kNotFinite;
}

Ticks ColourScale::ticks(const QRectF& bar) const {
  if (floor_ == 0) return valueTicks({low_, high_, bar.bottom(), bar.top()}, 34);

  // The ends, then round numbers from the roundest, each where there is still room.
  Ticks ticks;
  const auto offer = [&](double value, int digits) {
    const double pixel = bar.bottom() - share(value) * bar.height();
    const auto near = [&](const Tick& tick) { return std::abs(tick.pixel - pixel) < 20; };
    if (std::ranges::none_of(ticks, near)) {
      ticks.push_back({pixel, tickText(QString::number(value, 'g', digits).toDouble())});
    }
  };
  const auto offerBothSigns = [&](double value, int digits) {
    offer(value, digits);
    if (diverging()) offer(-value, digits);
  };
  offerBothSigns(high_, 3);
  offer(diverging() ? 0 : floor_, 3);
  for (const double factor : {1.0, 3.0}) {
    for (int power = static_cast<int>(std::floor(std::log10(floor_))); power <= std::log10(high_);
         ++power) {
      const double value = factor * std::pow(10.0, power);
      if (value > floor_ && value < high_) offerBothSigns(value, 1);
    }
  }
  return ticks;
}

void ColourScale::drawLegend(Drawing& drawing, const QRectF& room, const QString& title,
                             bool hasEmptyCells, const Theme& theme, const char* emptyName) const {
  const QStringList lines = title.split('\n');
  const double above = 14.0 * static_cast<double>(lines.size()) + 10;
  const double below = anyNotFinite_ ? 50 : 32;
  const double height = std::clamp(room.height() - above - below, 20.0, 280.0);
  const QRectF bar(room.left() + 10, std::round(room.center().y() + (above - below - height) / 2),
                   12, height);
  for (qsizetype k = 0; k < lines.size(); ++k) {
    drawing.add(Label{lines[k],
                      {bar.left(), bar.top() - above + 14.0 * k},
                      Qt::AlignLeft | Qt::AlignTop,
                      theme.text});
  }

  QImage ramp(1, 256, QImage::Format_ARGB32);
  for (int k = 0; k < 256; ++k) ramp.setPixel(0, 255 - k, table_[k]);
  drawing.add(Raster{ramp, bar, bar});
  for (const Tick& tick : ticks(bar)) {
    drawing.fill({bar.right(), tick.pixel - 0.5, 3, 1}, theme.muted);
    drawing.add(Label{tick.text, {bar.right() + 5, tick.pixel}, kRightOf, theme.muted});
  }
  QRectF swatch(bar.left() + 1, bar.bottom() + 16, 10, 10);
  const auto name = [&](const char* text) {
    drawing.add(Label{text, {bar.right() + 5, swatch.center().y()}, kRightOf, theme.muted});
    swatch.translate(0, 18);
  };
  if (hasEmptyCells) {
    drawing.outline(swatch, theme.muted);
    name(emptyName);
  }
  if (anyNotFinite_) {
    drawing.fill(swatch.adjusted(-1, -1, 1, 1), kNotFinite);
    name("NaN, Inf");
  }
}

}  // namespace fibra::gui
