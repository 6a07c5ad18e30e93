#include "fibra/base/list_text.hpp"

#include <algorithm>

namespace fibra {
namespace {

std::string quoted(std::string_view text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

/// Apostrophes are looked past, so that a guard can be told from the text's own.
bool startsFormula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r") == first;
}

}  // namespace

bool needsByteOrderMark(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c >= 0x80; });
}

std::string_view trimmed(std::string_view text) {
  const auto isBlank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string> splitList(std::string_view text) {
  std::vector<std::string> items;
  while (true) {
    std::string& item = items.emplace_back();
    text = trimmed(text);
    // A doubled quote closes the text and opens it again.
    for (bool again = false; text.starts_with('"'); again = true) {
      const std::size_t close = text.find('"', 1);
      if (close == std::string_view::npos) break;
      item += text.substr(again ? 0 : 1, again ? close : close - 1);
      text.remove_prefix(close + 1);
    }
    const std::size_t comma = text.find(',');
    item += trimmed(text.substr(0, comma));
    if (comma == std::string_view::npos) return items;
    text.remove_prefix(comma + 1);
  }
}

std::string joinList(std::span<const std::string> items) {
  std::string text;
  for (const std::string& item : items) {
    if (&item != items.data()) text += ',';
    const bool plain = item.find_first_of(",\"") == std::string::npos && trimmed(item) == item;
    text += plain ? item : quoted(std::string_view(item));
  }
  return text;
}

std::string csvText(std::string_view text) {
  std::string field = quoted(text);
  if (startsFormula(text)) field.insert(1, 1, '\'');
  return field;
}

std::string_view withoutFormulaGuard(std::string_view text) {
  return text.starts_with('\'') && startsFormula(text) ? text.substr(1) : text;
}

}  // namespace fibra
