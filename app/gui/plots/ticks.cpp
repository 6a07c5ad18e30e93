#include "fibra/gui/plots/ticks.hpp"

#include <QDate>
#include <QDateTime>
#include <QLocale>
#include <QRegularExpression>
#include <QTimeZone>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "fibra/gui/plots/drawing.hpp"
#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

constexpr double kLineSpacing = 17;
constexpr double kWidestLabel = 120;

double roundStep(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

QDate dateAt(const Mode& mode, Index index) {
  return QDate::fromString(qt(mode.label(index)), Qt::ISODate);
}

QString dateText(QDate date, const char* format) {
  return QLocale::c().toString(date, QString(format));
}

bool withinOneYear(const Mode& mode) {
  return dateAt(mode, 0).year() == dateAt(mode, mode.length - 1).year();
}

/// Ticks at the starts of months or years, or none if the positions [first, last] span too few.
Ticks calendarTicks(const Mode& mode, const Scale& scale, Index first, Index last,
                    bool sideBySide) {
  const QDate from = dateAt(mode, first);
  const QDate to = dateAt(mode, last);
  const double months = static_cast<double>(from.daysTo(to)) / 30.4;
  if (months < 2.5) return {};
  const bool oneYear = withinOneYear(mode);
  const double spacing = !sideBySide ? kLineSpacing : oneYear ? 32 : 62;
  const double least = months * spacing / scale.pixels();
  int step = 12 * static_cast<int>(std::clamp(roundStep(least / 12), 1.0, 1e4));
  for (const int shorter : {6, 3, 2, 1}) step = shorter >= least ? shorter : step;

  Ticks ticks;
  const auto& labels = *mode.labels;
  for (int month = from.year() * 12 / step * step; month <= to.year() * 12 + 11; month += step) {
    const QDate start(month / 12, month % 12 + 1, 1);
    if (!start.isValid() || start < from || start > to) continue;
    const auto found = std::ranges::lower_bound(labels, start.toString(Qt::ISODate).toStdString());
    const auto index = static_cast<Index>(found - labels.begin());
    const char* format = step >= 12 ? "yyyy" : oneYear ? "MMM" : "MMM yyyy";
    ticks.push_back({scale.pixel(index + 0.5), dateText(dateAt(mode, index), format)});
  }
  return ticks;
}

QString withExponent(double value) {
  static const QRegularExpression padding(R"(\.?0*(?=e)|\+0*|(?<=e-)0+)");
  return QString::number(value, 'e', 3).remove(padding);
}

/// At round numbers, which may lie between the labels of the positions [first, last].
Ticks roundTicks(const ModeAxis& axis, const Scale& scale, Index first, Index last,
                 double spacing) {
  const auto at = [&](Index i) { return coordinateOf(axis.mode, axis.kind, i); };
  const double perLabel = (at(last) - at(first)) / (last - first);
  const double step = roundStep(
      std::max((at(last) - at(first)) * std::min(spacing / scale.pixels(), 0.3), perLabel));
  Ticks ticks;
  const double lowest = std::ceil(at(first) / step - 1e-9);
  for (int count = 0; count < 1000 && (lowest + count) * step <= at(last) + 1e-9 * step; ++count) {
    const double k = lowest + count;
    const Index after =
        *std::ranges::partition_point(std::views::iota(first + 1, last + 1),
                                      [&](Index i) { return i < last && at(i) < k * step; });
    const double pixel =
        scale.pixel(after - 0.5 + shareBetween(k * step, at(after - 1), at(after)));
    if (ticks.empty() || std::abs(pixel - ticks.back().pixel) > std::min(0.8 * spacing, 14.0))
      ticks.push_back({pixel, QString::number(k * step + 0.0, 'g', 10)});
  }
  return ticks;
}

/// For labels such as 2013-01-31 05:00: at round times of day, with the date at each midnight.
Ticks clockTicks(const Mode& mode, const Scale& scale, Index first, Index last, bool sideBySide) {
  const auto timeAt = [&](Index i) {
    return QDateTime::fromString(qt(mode.label(i)) + 'Z', Qt::ISODate);
  };
  if (mode.label(first).size() < 16 || !timeAt(first).isValid() || !timeAt(last).isValid())
    return {};
  const qint64 from = timeAt(first).toSecsSinceEpoch();
  const qint64 to = timeAt(last).toSecsSinceEpoch();
  const double least =
      static_cast<double>(to - from) *
      std::max((sideBySide ? 42 : kLineSpacing) / scale.pixels(), 1.0 / (last - first + 1));
  auto step = static_cast<qint64>(86400 * std::max(roundStep(std::max(least, 1.0) / 86400), 1.0));
  for (const qint64 minutes : {720, 360, 180, 60, 30, 15, 5, 1})
    step = static_cast<double>(60 * minutes) >= least ? 60 * minutes : step;
  Ticks ticks;
  for (qint64 at = (from + step - 1) / step * step; at <= to; at += step) {
    const QDateTime time = QDateTime::fromSecsSinceEpoch(at, QTimeZone::UTC);
    const auto found =
        std::ranges::lower_bound(*mode.labels, time.toString("yyyy-MM-dd HH:mm").toStdString());
    const double pixel = scale.pixel(static_cast<double>(found - mode.labels->begin()) + 0.5);
    if (ticks.empty() || std::abs(pixel - ticks.back().pixel) > 12)
      ticks.push_back(
          {pixel, at % 86400 == 0 ? dateText(time.date(), "d MMM") : time.toString("HH:mm")});
  }
  return ticks;
}

QString shortLabel(const ModeAxis& axis, Index position) {
  if (axis.kind == ModeKind::Dates && withinOneYear(axis.mode)) {
    return dateText(dateAt(axis.mode, position), "d MMM");
  }
  return fitted(axis.label(position), kWidestLabel);
}

}  // namespace

QString tickText(double value) {
  const double size = std::abs(value);
  if (value == 0 || (size >= 1e-4 && value > -1e6 && value < 1e7)) return numberText(value);
  return withExponent(value);
}

Ticks valueTicks(const Scale& scale, double spacing, double leastStep) {
  const double share = std::min(spacing / std::max(scale.pixels(), 1.0), 0.45);
  const double step = roundStep(std::max(scale.to * share - scale.from * share, leastStep));
  const double first = std::ceil(scale.from / step - 1e-9);
  const double count = std::floor(scale.to / step + 1e-9) - first + 1;
  if (std::isnan(count) || count < 1 || count > 1000)
    return {{scale.pixel(scale.from), tickText(scale.from)}};
  // All have an exponent or none, so that they are alike and short.
  const double largest = std::max(std::abs(first), std::abs(first + count - 1)) * step;
  const bool exponent = (largest >= 1e6 || largest < 1e-3) && step * 1000 >= largest;
  Ticks ticks;
  for (int k = 0; k < count; ++k) {
    const double value = (first + k) * step + 0.0;  // Adding zero turns −0 into 0.
    ticks.push_back(
        {scale.pixel(value), exponent && value != 0 ? withExponent(value) : tickText(value)});
  }
  return ticks;
}

QString ModeAxis::label(Index position) const {
  const Index index = indexAt(position);
  if (kind == ModeKind::Dates) return dateText(dateAt(mode, index), "d MMM yyyy");
  return kind == ModeKind::Unlabelled ? countText(std::uint64_t{index} + 1) : qt(mode.label(index));
}

QString ModeAxis::plainLabel(Index position) const { return qt(mode.label(indexAt(position))); }

QString ModeAxis::rangeLabel(Index begin, Index end) const {
  if (end - begin == 1) return label(begin);
  if (order) return QString("%1 and %2 more").arg(label(begin), countText(end - begin - 1));
  return QString("%1 – %2").arg(label(begin), label(end - 1));
}

QString ModeAxis::caption() const {
  if (order) return title + qt(order->caption);
  if (kind != ModeKind::Dates || !withinOneYear(mode)) return title;
  return (title.endsWith(')') ? title.chopped(1) + ", " : title + " (") +
         dateText(dateAt(mode, 0), "yyyy)");
}

double ModeAxis::labelWidth() const {
  if (mode.length == 0) return 0;
  if (kind == ModeKind::Unlabelled) return textWidth(countText(mode.length));
  constexpr std::uint64_t kSamples = 24;
  double widest = 0;
  for (std::uint64_t k = 0; k <= kSamples; ++k) {
    const auto position = static_cast<Index>(k * (mode.length - 1) / kSamples);
    widest = std::max(widest, textWidth(shortLabel(*this, position)));
  }
  return widest;
}

Ticks ModeAxis::ticks(const Scale& scale, bool sideBySide) const {
  // The positions whose middle is in sight.
  const double first = std::max(std::ceil(scale.from - 0.5), 0.0);
  const double last = std::min(std::floor(scale.to - 0.5), mode.length - 1.0);
  if (last < first || scale.pixels() < 1) return {};
  if (kind == ModeKind::Dates) {
    Ticks ticks =
        calendarTicks(mode, scale, static_cast<Index>(first), static_cast<Index>(last), sideBySide);
    if (ticks.size() > 1) return ticks;
  }

  if (kind == ModeKind::Periods && !order) {
    Ticks ticks =
        clockTicks(mode, scale, static_cast<Index>(first), static_cast<Index>(last), sideBySide);
    if (ticks.size() > 1) return ticks;
  }
  const double spacing = sideBySide ? labelWidth() + 12 : kLineSpacing;
  const double least = std::max((scale.to - scale.from) * spacing / scale.pixels(), 1.0);
  if (kind == ModeKind::Numbers && !order && mode.length != 24 && least > 1 && last > first) {
    Ticks ticks =
        roundTicks(*this, scale, static_cast<Index>(first), static_cast<Index>(last), spacing);
    if (ticks.size() > 1) return ticks;
  }
  const bool numbered = kind == ModeKind::Unlabelled && !order;
  double step = numbered || kind == ModeKind::Numbers ? roundStep(least) : std::ceil(least);
  if (kind == ModeKind::Numbers && mode.length == 24) {
    for (const double hours : {12.0, 6.0, 3.0, 2.0, 1.0}) step = hours >= least ? hours : step;
  }

  // Numbers count from 1, so the round ones lie one position earlier.
  const double shift = numbered ? 1 : 0;
  std::vector<Index> positions;
  if (numbered && first == 0 && step > 1 && step - 1 >= least) positions.push_back(0);
  for (auto k = static_cast<std::int64_t>(std::ceil((first + shift) / step));
       k * step - shift <= last; ++k) {
    positions.push_back(static_cast<Index>(k * step - shift));
  }
  if (positions.empty()) positions.push_back(static_cast<Index>(first));

  Ticks ticks;
  for (const Index at : positions) ticks.push_back({scale.pixel(at + 0.5), shortLabel(*this, at)});
  return ticks;
}

ModeAxis sortedAxis(ModeAxis axis, const Attribute& by) {
  axis.order = orderByAttribute(by, axis.mode.length);
  axis.kind = ModeKind::Categories;
  return axis;
}

std::vector<ModeAxis> axesOf(const Modes& modes) {
  std::vector<ModeAxis> axes;
  axes.reserve(modes.size());
  for (const Mode& mode : modes) {
    std::string title = mode.title(axes.size());
    if (!mode.unit.empty() && !title.ends_with(')') && !title.ends_with(']'))
      title += " (" + mode.unit + ')';
    axes.push_back({mode, qt(title), kindOf(mode)});
  }
  return axes;
}

}  // namespace fibra::gui
