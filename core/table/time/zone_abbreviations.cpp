#include "fibra/table/time/zone_abbreviations.hpp"

#include <algorithm>
#include <array>

namespace fibra::table {
namespace {

// clang-format off
constexpr auto kMeanings = std::to_array<ZoneMeaning>({
    {"ACDT", 10.5}, {"ACST", 9.5}, {"ADT", -3}, {"AEDT", 11}, {"AEST", 10}, {"AKDT", -8},
    {"AKST", -9}, {"AST", -4, "America/Halifax"}, {"AST", 3, "Asia/Riyadh"}, {"AWST", 8},
    {"BRT", -3}, {"BST", 1, "Europe/London"}, {"BST", 6, "Asia/Dhaka"}, {"CAT", 2}, {"CDT", -5},
    {"CEST", 2}, {"CET", 1}, {"CST", -6, "America/Chicago"}, {"CST", 8, "Asia/Shanghai"},
    {"CST", -5, "America/Havana"}, {"EAT", 3}, {"EDT", -4}, {"EEST", 3}, {"EET", 2},
    {"EST", -5}, {"HKT", 8}, {"HST", -10}, {"IDT", 3}, {"IST", 5.5, "Asia/Kolkata"},
    {"IST", 1, "Europe/Dublin"}, {"IST", 2, "Asia/Jerusalem"}, {"JST", 9}, {"KST", 9},
    {"MDT", -6}, {"MESZ", 2}, {"MEZ", 1}, {"MSK", 3}, {"MST", -7}, {"NDT", -2.5}, {"NST", -3.5},
    {"NZDT", 13}, {"NZST", 12}, {"PDT", -7}, {"PKT", 5}, {"PST", -8}, {"SAST", 2}, {"SGT", 8},
    {"WAT", 1}, {"WEST", 1}, {"WET", 0}, {"WIB", 7}, {"WITA", 8}});
// clang-format on
static_assert(std::ranges::is_sorted(kMeanings, {}, &ZoneMeaning::abbreviation));

}  // namespace

std::span<const ZoneMeaning> meaningsOfAbbreviation(std::string_view abbreviation) {
  return std::ranges::equal_range(kMeanings, abbreviation, {}, &ZoneMeaning::abbreviation);
}

}  // namespace fibra::table
