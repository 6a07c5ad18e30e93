#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace fibra::table {

/// The parts of a written date and time, before it is known which figure is the day.
struct TimeWords {
  struct Figure {
    int value = 0;
    int digits = 0;
  };

  std::array<Figure, 3> figures{};  ///< Of the date, as written.
  int figureCount = 0;
  int month = 0;                 ///< From 1, if it was named.
  bool dotted = false;           ///< As in 31.01.2024.
  bool monthThenHyphen = false;  ///< As in Sep-63, a spreadsheet's month and year.
  std::optional<int> secondOfDay;
  int clockStep = 1;          ///< 60 if the clock has no seconds.
  std::optional<int> offset;  ///< Seconds ahead of UTC.
  std::string abbreviation;   ///< Of the zone, in capitals. Empty beside an offset.
};

/// Nothing if any part of the text is not understood.
std::optional<TimeWords> parseTimeWords(std::string_view text);

}  // namespace fibra::table
