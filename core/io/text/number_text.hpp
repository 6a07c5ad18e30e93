#pragma once

#include <array>
#include <charconv>
#include <string>

namespace fibra::io {

/// With the fewest digits that read back exactly.
template <class Number>
void append(std::string& text, Number number) {
  std::array<char, 32> digits{};
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

/// No separator at the end, which SPLATT would count as another column.
template <class Numbers>
std::string joined(const Numbers& numbers, char separator = ' ') {
  std::string text;
  for (const auto number : numbers) {
    if (!text.empty()) text += separator;
    append(text, number);
  }
  return text;
}

}  // namespace fibra::io
