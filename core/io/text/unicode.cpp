#include "fibra/io/text/unicode.hpp"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

// Paths are the one part of the standard library that converts between the forms of Unicode.
namespace fibra::io {
namespace {

template <class Unit>
std::string converted(std::string_view bytes) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  bytes.copy(reinterpret_cast<char*>(units.data()), units.size() * sizeof(Unit));
  try {
    const std::u8string text = std::filesystem::path(units).u8string();
    return {text.begin(), text.end()};
  } catch (const std::filesystem::filesystem_error&) {
    return "\xFF";
  }
}

}  // namespace

bool isUtf8(const std::string& text) { return asUtf8(text) == text; }

std::string asUtf8(const std::string& text) {
  using Json = nlohmann::json;
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string utf8From(std::string_view bytes, std::size_t width) {
  return width == 2 ? converted<char16_t>(bytes) : converted<char32_t>(bytes);
}

std::u32string codePointsOf(const std::string& utf8) {
  const std::string valid = asUtf8(utf8);
  return std::filesystem::path(std::u8string(valid.begin(), valid.end())).u32string();
}

}  // namespace fibra::io
