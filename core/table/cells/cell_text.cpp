#include "fibra/table/cells/cell_text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "fibra/base/format.hpp"

namespace fibra::table {
namespace {

using namespace std::string_view_literals;

constexpr int kFolding = UTF8PROC_CASEFOLD | UTF8PROC_COMPAT;

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

std::optional<std::string> mapped(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, &std::free);
  if (size < 0) return std::nullopt;
  return std::string(bytes, bytes + size);
}

/// Cuts a run of digits off the text, and returns it without its leading zeros.
std::string_view takeDigits(std::string_view& text) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, isDigit));
  text.remove_prefix(run.size());
  return run.substr(std::min(run.find_first_not_of('0'), run.size()));
}

}  // namespace

std::string_view withoutPadding(std::string_view cell) {
  // NUL pads fixed-width exports, and 0x1A ends a DOS file.
  static constexpr std::array kPadding{" "sv,    "\t"sv,     "\r"sv,     "\n"sv,     "\0"sv,
                                       "\x1A"sv, "\u00A0"sv, "\u202F"sv, "\u3000"sv, "\uFEFF"sv};
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view pad : kPadding) {
      if (cell.starts_with(pad)) cell.remove_prefix(pad.size());
      if (cell.ends_with(pad)) cell.remove_suffix(pad.size());
    }
  }
  return cell;
}

bool isMissing(std::string_view cell) {
  static constexpr std::array kSpellings{"",     "na",   "n/a", "#n/a", "<na>", "nan", "nat",
                                         "null", "none", "\\n", "-",    ".",    "?"};
  return cell.size() <= 4 && std::ranges::count(kSpellings, lowerCase(cell)) > 0;
}

std::optional<std::string> inWholeDigits(std::string_view cell) {
  const auto take = [&] {
    const std::string_view run(cell.begin(), std::ranges::find_if_not(cell, isDigit));
    cell.remove_prefix(run.size());
    return run;
  };
  const bool negative = cell.starts_with('-');
  cell.remove_prefix(negative ? 1 : 0);
  const std::string_view whole = take();
  if (whole.empty() || cell.empty() || (whole[0] == '0' && whole.size() > 1)) return std::nullopt;
  std::string fraction;
  if (cell.starts_with('.')) {
    cell.remove_prefix(1);
    fraction = take();
    if (fraction.empty()) return std::nullopt;
  }
  if (cell.empty() && whole.size() <= 3 && whole != "0" && fraction.size() == 3)
    return std::nullopt;
  std::size_t shift = 0;
  if (whole.size() == 1 && whole != "0" && (cell.starts_with("e+") || cell.starts_with("E+"))) {
    cell.remove_prefix(2);
    const std::string_view exponent = take();
    if (exponent.empty() || exponent.size() > 3) return std::nullopt;
    shift = std::stoul(std::string(exponent));
  }
  constexpr std::size_t kMostDigits = 20;
  if (!cell.empty() || shift >= kMostDigits ||
      fraction.find_first_not_of('0', shift) != std::string::npos)
    return std::nullopt;
  fraction.resize(shift, '0');
  return (negative && whole != "0" ? "-" : "") + std::string(whole) + fraction;
}

std::optional<std::string> composed(std::string_view text) {
  return isAscii(text) ? std::string(text) : mapped(text, 0);
}

std::string folded(std::string_view text) {
  return isAscii(text) ? lowerCase(text) : mapped(text, kFolding).value_or(std::string(text));
}

std::string sortKey(std::string_view text) {
  const std::string plain =
      isAscii(text) ? lowerCase(text)
                    : mapped(text, kFolding | UTF8PROC_STRIPMARK).value_or(std::string(text));
  std::string key;
  for (std::string_view rest = plain; !rest.empty();) {
    if (isDigit(rest[0])) {
      // A number becomes a digit's place among the characters, its length, and its digits.
      const std::string_view digits = takeDigits(rest);
      (key += '0') += static_cast<char>(std::min<std::size_t>(digits.size() + 1, 255));
      key += digits;
    } else {
      key += rest[0];
      rest.remove_prefix(1);
    }
  }
  return key;
}

}  // namespace fibra::table
