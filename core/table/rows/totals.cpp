#include "fibra/table/rows/totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fibra::table {
namespace {

using namespace std::string_view_literals;
using Group = TotalSums::Group;

constexpr std::array kTotals{"total"sv,  "totals"sv, "grand total"sv, "sum"sv,       "summe"sv,
                             "gesamt"sv, "totaal"sv, "totale"sv,      "insgesamt"sv, "合計"sv,
                             "合计"sv,   "总计"sv,   "Итого"sv};

bool isWord(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, [](char a, char b) {
    return a == b || (a >= 'A' && a <= 'Z' && (a | ' ') == b);
  });
}

bool agree(const Group& total, const Group& parts) {
  return parts.magnitude > 0 && std::abs(total.sum - parts.sum) <= 1e-9 * parts.magnitude;
}

}  // namespace

TotalMark totalMarkOf(std::string_view cell) {
  if (cell.size() < 3) return TotalMark::None;
  if (cell.back() == ':') cell.remove_suffix(1);
  if (cell.size() > 6 && isWord(cell.substr(cell.size() - 6), " total"))
    return isWord(cell, "grand total") ? TotalMark::Total : TotalMark::Doubtful;
  // Most cells end here.
  const char first = static_cast<char>(cell[0] | ' ');
  if (first != 't' && first != 's' && first != 'a' && first != 'g' && first != 'i' &&
      first != 'o' && static_cast<unsigned char>(first) < 0x80)
    return TotalMark::None;
  if (std::ranges::any_of(kTotals, [&](std::string_view word) { return isWord(cell, word); }))
    return TotalMark::Total;
  if (isWord(cell, "subtotal") || isWord(cell, "sub-total")) return TotalMark::Subtotal;
  const std::string_view word = cell.substr(0, cell.find(' '));
  return isWord(word, "all") || isWord(word, "overall") || isWord(word, "total") ||
                 isWord(word, "subtotal")
             ? TotalMark::Doubtful
             : TotalMark::None;
}

void Group::add(const Group& more) {
  rows += more.rows;
  sum += more.sum;
  magnitude += more.magnitude;
  if (place.empty()) place = more.place;
}

std::set<TotalMarks> TotalSums::proven() const {
  std::set<TotalMarks> found;
  const auto plain = groups.find(0);
  if (plain == groups.end()) return found;
  for (const auto& [marks, group] : groups) {
    // A total has several parts. Less than that may agree by chance.
    if (marks != 0 && !isOutspoken(marks) && group.rows < plain->second.rows &&
        agree(group, plain->second))
      found.insert(marks);
  }
  return found;
}

const Group* TotalSums::unproven() const {
  const std::set<TotalMarks> totals = proven();
  Group parts;
  for (const auto& [marks, group] : groups) {
    if (!isOutspoken(marks) && !totals.contains(marks)) parts.add(group);
  }
  for (const auto& [marks, group] : groups) {
    if (isOutspoken(marks) && !agree(group, parts)) return &group;
  }
  return nullptr;
}

}  // namespace fibra::table
