#pragma once

#include <span>
#include <string_view>

namespace fibra::table {

struct ZoneMeaning {
  std::string_view abbreviation;
  double hours;             ///< Ahead of UTC.
  std::string_view zone{};  ///< One that uses it so, where it has several meanings.
};

/// Of an abbreviation in capitals. None if it is not a common one.
std::span<const ZoneMeaning> meaningsOfAbbreviation(std::string_view abbreviation);

}  // namespace fibra::table
