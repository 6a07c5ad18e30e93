#include "fibra/io/binary/npy_header.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// What follows the key and its colon.
std::string_view valueOf(std::string_view text, std::string_view key) {
  const std::size_t start = text.find_first_not_of(": ", text.find(':', text.find(key)));
  if (start == std::string_view::npos) {
    throw BadLine(formatted("its header has no \"{}\". The file is damaged.", key));
  }
  return text.substr(start);
}

std::string_view enclosed(std::string_view value, char closing) {
  return value.substr(1, value.find(closing, 1) - 1);
}

}  // namespace

NpyHeader parseNpyHeader(std::string_view text) {
  const std::string_view type = valueOf(text, "descr");
  NpyHeader header{std::string(type.starts_with('[') ? "[" : enclosed(type, type[0])),
                   valueOf(text, "fortran_order").starts_with("True")};
  const std::string_view lengths = valueOf(text, "shape");
  if (!lengths.starts_with('(')) throw BadLine("its header has no shape. The file is damaged.");
  for (std::string_view field : splitFields(enclosed(lengths, ')'))) {
    if (field.ends_with('L')) field.remove_suffix(1);  // Python 2 wrote 3L.
    header.sizes.push_back(parseWhole(field, std::uint64_t{1} << 53, "a mode's length"));
  }
  return header;
}

std::string npyPreamble(std::string_view type, const Sizes& sizes) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBeforeText = kNpyMagic.size() + 4;
  std::string lengths;
  for (const std::uint64_t length : sizes) lengths += formatted("{}, ", length);
  std::string text =
      formatted("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, lengths);
  text.append(kAlignment - 1 - (kBeforeText + text.size()) % kAlignment, ' ');
  text += '\n';
  // Version 1.0, and the text's length in two bytes.
  return std::string(kNpyMagic) +
         std::string{1, 0, static_cast<char>(text.size() % 256),
                     static_cast<char>(text.size() / 256)} +
         text;
}

}  // namespace fibra::io
