#pragma once

#include <QString>
#include <vector>

#include "fibra/tensor/mode.hpp"
#include "fibra/view/histogram.hpp"
#include "fibra/view/index_order.hpp"
#include "fibra/view/mode_kind.hpp"

namespace fibra::gui {

/// Maps the values `from` … `to` onto the pixels `start` … `end`.
struct Scale {
  double from = 0;
  double to = 1;
  double start = 0;
  double end = 1;

  double pixel(double value) const { return start + shareBetween(value, from, to) * (end - start); }
  double value(double at) const { return from + (at - start) / (end - start) * (to - from); }
  double pixels() const { return end > start ? end - start : start - end; }
};

struct Tick {
  double pixel = 0;
  QString text;
};

using Ticks = std::vector<Tick>;

/// A number at the length that an axis has room for.
QString tickText(double value);

/// Multiples of 1, 2 or 5 times a power of ten, at least `spacing` pixels and `leastStep` apart.
Ticks valueTicks(const Scale& scale, double spacing, double leastStep = 0);

/// A mode as an axis shows it. Position p, from 0, covers the values p to p + 1 of its scale.
struct ModeAxis {
  Mode mode;
  QString title;
  ModeKind kind = ModeKind::Unlabelled;
  OrderPtr order{};

  /// The label at a position; a date is written out.
  QString label(Index position) const;
  /// The label as the data has it, for a table.
  QString plainLabel(Index position) const;
  Index indexAt(Index position) const { return order ? order->indexAt[position] : position; }
  Index positionOf(Index index) const { return order ? order->positionOf[index] : index; }
  /// The positions [begin, end): one label, or the first and the last.
  QString rangeLabel(Index begin, Index end) const;
  /// The title, with the order, or the year if the ticks leave it out.
  QString caption() const;
  /// About the width of the widest tick.
  double labelWidth() const;
  /// `sideBySide` ticks need room for their width; others only for their height.
  Ticks ticks(const Scale& scale, bool sideBySide) const;
};

/// With its labels in the order of an attribute, and so as a list of names.
ModeAxis sortedAxis(ModeAxis axis, const Attribute& by);

std::vector<ModeAxis> axesOf(const Modes& modes);

}  // namespace fibra::gui
