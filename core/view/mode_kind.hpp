#pragma once

#include <optional>

#include "fibra/tensor/mode.hpp"

namespace fibra {

/// What a mode's labels are, which decides how it is drawn.
enum class ModeKind {
  Unlabelled,
  Dates,    ///< Rising, as 2013-01-31.
  Numbers,  ///< Rising.
  Categories,
  Periods,  ///< Rising months (2013-01), times (2013-01-31 05:00) or weekdays (Mon);
            ///< and any other labels that are said to be numbers or times.
};

/// The days from 1970 of a date such as 2013-01-31.
std::optional<double> dayIn(std::string_view text);

ModeKind kindOf(const Mode& mode);

/// What a label of `Numbers` says, or the days from 1970 of one of `Dates`; else the index.
double coordinateOf(const Mode& mode, ModeKind kind, Index index);

}  // namespace fibra
