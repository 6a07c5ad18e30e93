#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fibra {

/// Texts that follow one another without padding.
struct PackedTexts {
  std::string bytes;
  std::vector<std::uint32_t> lengths;
};

/// Whether so few texts are long that an array of one width would be large, and nearly all padding.
bool needsPacking(std::span<const std::string> texts);

PackedTexts packTexts(std::span<const std::string> texts);
/// Throws unless the lengths add up to the bytes.
std::vector<std::string> unpackTexts(std::string_view bytes,
                                     std::span<const std::uint32_t> lengths);

}  // namespace fibra
