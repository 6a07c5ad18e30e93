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

}  // namespace fibra
