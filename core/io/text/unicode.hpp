#pragma once

#include <string>
#include <string_view>

namespace fibra::io {

bool isUtf8(const std::string& text);
/// With U+FFFD for each byte that is not UTF-8.
std::string asUtf8(const std::string& text);

/// From UTF-16 or UTF-32 in this machine's byte order, whose units have `width` bytes. Units that
/// are not Unicode give a text that is not UTF-8.
std::string utf8From(std::string_view bytes, std::size_t width);
std::u32string codePointsOf(const std::string& utf8);

}  // namespace fibra::io
