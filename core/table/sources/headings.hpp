#pragma once

#include "fibra/table/sources/source.hpp"

namespace fibra::table {

/// For each of the headings' modes, the label of each heading. Numbers are written alike, whatever
/// the file's decimals. Throws, without naming the file, for a heading that cannot be split.
std::vector<std::vector<std::string>> labelsOfHeadings(std::vector<std::string> headings,
                                                       const Shaping& shaping,
                                                       std::vector<std::string>& notes);

/// The sign at which all headings fall into two parts that each recur. Empty if there is none.
std::string commonSplit(std::span<const std::string> headings);

/// Whether all are numbers, and some have a decimal comma.
bool haveDecimalCommas(std::span<const std::string_view> cells);

}  // namespace fibra::table
