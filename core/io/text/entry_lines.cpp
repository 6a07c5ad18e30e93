#include "fibra/io/text/entry_lines.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// `readDigits` looks this far past the text.
constexpr std::size_t kPadding = 16;

using Columns = std::array<Index*, kMaxOrder>;

bool isSpaceOrTab(char c) { return c == ' ' || c == '\t'; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Reads 1 to 9 digits. The first eight are converted in one register, with no branch on their
/// number, which no processor can predict.
inline bool readDigits(const char*& text, Index& number) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  bytes ^= 0x3030303030303030;
  const std::uint64_t others = ((bytes + 0x7676767676767676) | bytes) & 0x8080808080808080;
  const int count = std::countr_zero(others) / 8;
  if (count == 0) return false;
  // Pairs of digits, then fours, then all eight.
  bytes <<= 64 - 8 * count;
  bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
  bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
  number = static_cast<Index>(bytes * 10000 + (bytes >> 32));
  text += count;
  if (count == 8 && isDigit(*text)) number = number * 10 + (*text++ - '0');
  return true;
}

/// Reads a line as programs write it, and returns the next. Returns null for any other line.
inline const char* parsePlainLine(const char* text, const char* end, std::size_t order,
                                  bool hasValue, const Columns& columns, double* values,
                                  std::size_t entry) {
  for (std::size_t n = 0; n < order; ++n) {
    while (isSpaceOrTab(*text)) ++text;
    if (!readDigits(text, columns[n][entry])) return nullptr;
    if (isSpaceOrTab(*text)) {
      ++text;
    } else if (hasValue || n + 1 < order) {
      return nullptr;
    }
  }
  double value = 1;
  if (hasValue) {
    while (isSpaceOrTab(*text)) ++text;
    const char* start = text;
    if (Index whole = 0; readDigits(text, whole) && *text <= ' ') {
      value = whole;
    } else {
      const auto [stop, status] = fast_float::from_chars(start, end, value);
      if (status != std::errc() || !std::isfinite(value)) return nullptr;
      text = stop;
    }
  }
  values[entry] = value;
  while (isSpaceOrTab(*text)) ++text;
  if (*text == '\n') return text + 1;
  if (*text == '\r') return text + (text[1] == '\n' ? 2 : 1);
  return nullptr;
}

std::size_t valueCount(ValueColumns values) {
  if (values == ValueColumns::None) return 0;
  return values == ValueColumns::Complex ? 2 : 1;
}

double parseRealOrNan(std::string_view field) {
  const double value = parseAnyReal(field);
  return std::isinf(value) ? parseReal(field) : value;
}

/// Reads any line, or says what is wrong with it. Returns how many entries it holds.
std::size_t parseAnyLine(std::string_view line, const LineFormat& format, const Columns& columns,
                         double* values, std::size_t entry, Fields& fields) {
  if (!hasContent(line)) return 0;
  splitFields(line, fields, format.values != ValueColumns::Many);
  const auto parseValue = format.keepNonFinite    ? parseAnyReal
                          : format.nanIsUnknown() ? parseRealOrNan
                                                  : parseReal;
  if (format.values == ValueColumns::Many) {
    std::ranges::transform(fields, values + entry, parseValue);
    return fields.size();
  }

  const std::size_t valueFields = valueCount(format.values);
  if (fields.size() != format.order + valueFields) {
    throw BadLine(formatted("expected {} and {}, but found {}: {}.",
                            formatCount(format.order, "index", "indices"),
                            formatCount(valueFields, "value", "values"),
                            formatCount(fields.size(), "field", "fields"), excerpt(line)));
  }
  for (std::size_t n = 0; n < format.order; ++n) {
    columns[n][entry] = static_cast<Index>(parseWhole(fields[n], kLongestMode, "an index"));
  }
  double value = valueFields == 0 ? 1 : parseValue(fields[format.order]);
  if (valueFields == 2) {
    const double imaginary = parseValue(fields.back());
    if (format.complexPart == ComplexPart::Magnitude) value = std::hypot(value, imaginary);
  }
  values[entry] = value;
  return 1;
}

}  // namespace

void Chunk::parse(const LineFormat& format) {
  const std::size_t size = text.size();
  const std::size_t order = format.order;
  // Each field takes at least two bytes.
  const std::size_t most = size / (2 * (order + valueCount(format.values))) + 1;
  Columns columns{};
  parsed.indices.resize(order);
  for (std::size_t n = 0; n < order; ++n) {
    parsed.indices[n].resize(most);
    columns[n] = parsed.indices[n].data();
  }
  parsed.values.resize(most);
  double* values = parsed.values.data();
  text.append(kPadding, '\0');

  const bool plainPossible = format.values != ValueColumns::Complex;
  const bool hasValue = format.values != ValueColumns::None;
  std::size_t count = 0;
  std::uint64_t lineCount = 0;
  Fields fields;
  problem.clear();
  nonFinite = false;
  try {
    for (const char *line = text.data(), *end = line + size; line < end;) {
      ++lineCount;
      if (const char* next =
              plainPossible ? parsePlainLine(line, end, order, hasValue, columns, values, count)
                            : nullptr) {
        line = next;
        ++count;
      } else {
        std::string_view rest(line, end);
        count += parseAnyLine(takeLine(rest), format, columns, values, count, fields);
        line = rest.data();
      }
    }
  } catch (const BadLine& error) {
    problem = error.what();
    nonFinite = dynamic_cast<const NonFinite*>(&error) != nullptr;
  }
  text.resize(size);
  entries = count;
  lines = lineCount;

  lowest.resize(order);
  highest.resize(order);
  for (std::size_t n = 0; n < order; ++n) {
    Index low = kLongestMode;
    Index high = 0;
    for (const Index index : std::span(columns[n], count)) {
      low = std::min(low, index);
      high = std::max(high, index);
    }
    lowest[n] = low;
    highest[n] = high;
  }
}

std::uint64_t Chunk::lineOf(std::size_t entry, const LineFormat& format) const {
  std::string_view rest = text;
  std::uint64_t number = 0;
  for (std::size_t seen = 0; seen <= entry && !rest.empty(); ++number) {
    const std::string_view line = takeLine(rest);
    if (hasContent(line))
      seen += format.values == ValueColumns::Many ? splitFields(line).size() : 1;
  }
  return number;
}

}  // namespace fibra::io
