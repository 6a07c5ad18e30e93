#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Cells as text.
namespace fibra::table {

std::string_view withoutPadding(std::string_view cell);

/// Without the spaces around it, no-break ones too, nor a byte-order mark.
inline std::string_view cleaned(std::string_view cell) {
  const auto isVisibleAscii = [](char c) { return c > ' ' && c < '\x7F'; };
  return !cell.empty() && isVisibleAscii(cell.front()) && isVisibleAscii(cell.back())
             ? cell
             : withoutPadding(cell);
}

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Empty, or one of the ways to write "no value" where a number or a time belongs.
bool isMissing(std::string_view cell);

/// The label of an empty cell.
inline constexpr std::string_view kBlankLabel = "(blank)";

/// "7" for 7.0, and "1200" for 1.2e+3, as programs write a whole number that they hold as a real
/// one. Nothing for any other text, such as 7, 007.0, the name 12E3, or 7.000,
/// which may be thousands.
std::optional<std::string> inWholeDigits(std::string_view cell);

/// With accents joined to their letters (NFC). Nothing if the text is not UTF-8.
std::optional<std::string> composed(std::string_view text);
/// Equal for texts that differ only in letter case, or in the width of letters and spaces.
std::string folded(std::string_view text);
/// A key whose bytes sort naturally: "a9" before "a10", without regard to letter case and accents.
std::string sortKey(std::string_view text);

}  // namespace fibra::table
