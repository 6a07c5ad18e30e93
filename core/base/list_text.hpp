#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Lists of texts as people type them, and texts as a spreadsheet takes them.
namespace fibra {

/// Without the blanks around it.
std::string_view trimmed(std::string_view text);

/// `JFK, LGA, "Washington, DC"`: parted by commas, with quotes as in CSV.
std::vector<std::string> splitList(std::string_view text);
std::string joinList(std::span<const std::string> items);

/// A quoted CSV field. A text that a spreadsheet would run as a formula gets an apostrophe first.
std::string csvText(std::string_view text);
/// Takes that apostrophe off again.
std::string_view withoutFormulaGuard(std::string_view text);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
/// Excel reads UTF-8 only after a byte-order mark, which some other programs take for text. So a
/// CSV file gets one only if some text in it is not ASCII.
bool needsByteOrderMark(std::string_view text);

}  // namespace fibra
