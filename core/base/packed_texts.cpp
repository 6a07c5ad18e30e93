#include "fibra/base/packed_texts.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/error.hpp"

namespace fibra {

bool needsPacking(std::span<const std::string> texts) {
  constexpr std::uint64_t kAlwaysPadded = 32 << 20;
  constexpr std::uint64_t kMostGrowth = 8;
  std::uint64_t width = 0;
  std::uint64_t bytes = 0;
  for (const std::string& text : texts) {
    width = std::max<std::uint64_t>(width, text.size());
    bytes += text.size();
  }
  return width * texts.size() > std::max(kAlwaysPadded, kMostGrowth * bytes);
}

PackedTexts packTexts(std::span<const std::string> texts) {
  PackedTexts packed;
  for (const std::string& text : texts) {
    packed.bytes += text;
    packed.lengths.push_back(static_cast<std::uint32_t>(text.size()));
  }
  return packed;
}

std::vector<std::string> unpackTexts(std::string_view bytes,
                                     std::span<const std::uint32_t> lengths) {
  if (std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{0}) != bytes.size())
    throw Error("the lengths of the labels do not add up to their text.");
  std::vector<std::string> texts;
  texts.reserve(lengths.size());
  for (const std::uint32_t length : lengths) {
    texts.emplace_back(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return texts;
}

}  // namespace fibra
