#include "fibra/io/text/fields.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra::io {
namespace {

/// 0x1A ends a DOS text file.
constexpr std::string_view kBlanks = " \t\v\f\x1A";
constexpr std::string_view kPunctuation = " \t\v\f\x1A;,\"";

bool isBlank(char c) { return kBlanks.find(c) != std::string_view::npos; }

/// Such a cell at the start of a row must not hide the row.
bool isSpreadsheetError(std::string_view text) {
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return text.starts_with(error); });
}

std::string_view withoutComment(std::string_view line) {
  // A comment starts a line or follows a blank, so that "5%" is refused and not read as 5.
  const std::size_t start = line.find_first_not_of(kPunctuation);
  for (std::size_t k = start; k < line.size(); ++k) {
    const std::string_view rest = line.substr(k);
    const bool marker = rest.starts_with('#') || rest.starts_with('%') || rest.starts_with("//");
    if (marker && (k == start || isBlank(line[k - 1])) && !isSpreadsheetError(rest))
      return line.substr(0, k);
  }
  return line;
}

/// Returns whether a comma stood between each two fields. Empty fields count only between others.
bool split(std::string_view line, bool atCommas, Fields& fields) {
  const auto isMark = [=](char c) { return c == ';' || (atCommas && c == ','); };
  fields.clear();
  bool commasOnly = true;
  bool comma = false;
  std::size_t marks = 0;  // Since the last field.
  while (!line.empty()) {
    if (isBlank(line[0]) || isMark(line[0])) {
      marks += isMark(line[0]) ? 1 : 0;
      comma |= line[0] == ',';
      line.remove_prefix(1);
      continue;
    }
    const bool inQuotes = line[0] == '"';
    if (inQuotes) line.remove_prefix(1);
    const auto end = std::ranges::find_if(
        line, [&](char c) { return inQuotes ? c == '"' : isBlank(c) || isMark(c); });
    const std::string_view field(line.begin(), end);
    line.remove_prefix(std::min(field.size() + (inQuotes ? 1 : 0), line.size()));
    if (field.empty()) continue;
    if (!fields.empty()) {
      commasOnly &= comma;
      if (marks > 1) fields.resize(fields.size() + marks - 1);
    }
    fields.push_back(field);
    comma = false;
    marks = 0;
  }
  return commasOnly;
}

}  // namespace

bool hasContent(std::string_view line) {
  return withoutComment(line).find_first_not_of(kPunctuation) != std::string_view::npos;
}

void splitFields(std::string_view line, Fields& fields, bool allowCommas) {
  line = withoutComment(line);
  // In "1 1 0,5" two fields meet without a comma, so that comma is part of a number.
  if (!allowCommas || !split(line, true, fields)) split(line, false, fields);
}

Fields splitFields(std::string_view line) {
  Fields fields;
  splitFields(line, fields);
  return fields;
}

double parseAnyReal(std::string_view field) {
  if (field.empty()) throw BadLine("a field is empty.");
  std::string fortran;
  std::string_view text = field;
  if (const std::size_t exponent = field.find_first_of("dD"); exponent != std::string_view::npos) {
    fortran = field;
    fortran[exponent] = 'e';
    text = fortran;
  }
  double value = 0;
  const auto format =
      fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus;
  const auto [end, status] =
      fast_float::from_chars(text.data(), text.data() + text.size(), value, format);
  if (status == std::errc::invalid_argument || end != text.data() + text.size()) {
    const bool comma = field.find(',') != std::string_view::npos;
    throw BadLine(formatted(
        "{} is not a number.{}", excerpt(field),
        comma ? " Write decimals with a point, and leave out thousands separators." : ""));
  }
  return value;
}

double parseReal(std::string_view field) {
  const double value = parseAnyReal(field);
  if (!std::isfinite(value)) {
    throw NonFinite(formatted("{} is not a finite number. Remove the entry, or give it a value.",
                              excerpt(field)));
  }
  return value;
}

std::uint64_t parseWhole(std::string_view field, std::uint64_t largest, std::string_view what) {
  const double value = parseAnyReal(field);
  if (value < 0 || value != std::floor(value)) {
    throw BadLine(
        formatted("{} must be a whole number and not negative, but is {}.", what, excerpt(field)));
  }
  if (value > static_cast<double>(largest)) {
    throw BadLine(
        formatted("{} can be at most {}, but is {}.", what, formatCount(largest), excerpt(field)));
  }
  return static_cast<std::uint64_t>(value);
}

std::string takeComplexPart(const std::string& place, const ReadOptions& options) {
  if (options.complexPart == ComplexPart::Refuse) {
    throw NeedsChoice(place +
                          "the values are complex, and Fibra works with real numbers. "
                          "Choose their real part or their magnitude.",
                      "complex");
  }
  return formatted("The values are complex: their {} were read.",
                   options.complexPart == ComplexPart::Magnitude ? "magnitudes" : "real parts");
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string result = "\"";
  for (const unsigned char c : text.substr(0, kLongest)) {
    result +=
        c >= ' ' && c <= '~' ? std::string(1, static_cast<char>(c)) : formatted("\\x{:02X}", c);
  }
  result += text.size() > kLongest ? "…\"" : "\"";
  // Text copied from a web page or a PDF often has them, and they cannot be seen.
  return text.find("\xC2\xA0") == std::string_view::npos ? result
                                                         : result + " (with no-break spaces)";
}

std::vector<std::uint64_t> readWholes(TextInput& input, std::size_t count, std::uint64_t largest,
                                      std::string_view what) {
  const Line line = input.nextContent(what);
  const Fields fields = splitFields(line.text);
  if (fields.size() != count) {
    input.fail(line.number, formatted("expected {} ({}), but found {}.", what,
                                      formatCount(count, "number", "numbers"), excerpt(line.text)));
  }
  std::vector<std::uint64_t> numbers;
  try {
    for (const std::string_view field : fields)
      numbers.push_back(parseWhole(field, largest, "a size"));
  } catch (const BadLine& error) {
    input.fail(line.number, formatted("expected {}: {}", what, error.what()));
  }
  return numbers;
}

Shape readShape(TextInput& input, std::size_t order) {
  const auto lengths = readWholes(input, order, kLongestMode, "the length of each mode");
  return {lengths.begin(), lengths.end()};
}

void checkOrder(const TextInput& input, std::uint64_t line, std::uint64_t order) {
  if (order < 1 || order > kMaxOrder) {
    input.fail(line, formatted("this would be a tensor of {} modes, and Fibra reads 1 to {}.",
                               order, kMaxOrder));
  }
}

}  // namespace fibra::io
