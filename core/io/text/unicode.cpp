#include "fibra/io/text/unicode.hpp"

#include <utf8proc.h>

#include <array>
#include <cstring>

namespace fibra::io {
namespace {

void appendUtf8(std::string& text, char32_t point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto code = static_cast<utf8proc_int32_t>(point);
  if (!utf8proc_codepoint_valid(code)) return text.push_back('\xFF');
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

}  // namespace

bool isUtf8(const std::string& text) { return asUtf8(text) == text; }

std::string asUtf8(const std::string& text) {
  std::string valid;
  for (const char32_t point : codePointsOf(text)) appendUtf8(valid, point);
  return valid;
}

std::string utf8From(std::string_view bytes, std::size_t width) {
  std::string text;
  char32_t high = 0;
  for (; bytes.size() >= width; bytes.remove_prefix(width)) {
    char32_t unit = 0;
    std::memcpy(&unit, bytes.data(), width);
    if (high != 0)
      unit = unit >> 10 == 0x37 ? 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)) : high;
    high = high == 0 && width == 2 && unit >> 10 == 0x36 ? unit : 0;
    if (high == 0 || bytes.size() == width) appendUtf8(text, unit);
  }
  return text;
}

std::u32string codePointsOf(const std::string& utf8) {
  std::u32string points;
  for (std::string_view rest = utf8; !rest.empty();) {
    utf8proc_int32_t point = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                                        std::ssize(rest), &point);
    points.push_back(bytes > 0 ? static_cast<char32_t>(point) : U'\uFFFD');
    rest.remove_prefix(bytes > 0 ? bytes : 1);
  }
  return points;
}

}  // namespace fibra::io
