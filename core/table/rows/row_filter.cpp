#include "fibra/table/rows/row_filter.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/table/cells/cell_text.hpp"

namespace fibra::table {
namespace {

bool testsEquality(Comparison comparison) {
  return comparison == Comparison::Equal || comparison == Comparison::Unequal;
}

/// 007 is a name, and not equal to 7.
bool isPadded(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && isDigit(text[1]);
}

bool isWhole(std::string_view text) { return !text.empty() && std::ranges::all_of(text, isDigit); }

bool looksLikeTime(std::string_view text) {
  return !text.empty() && isDigit(text[0]) &&
         text.find_first_not_of("0123456789-/: T") == std::string_view::npos;
}

}  // namespace

RowFilter::RowFilter(const Filter& filter, const Dialect& dialect, Clock clock, bool ofTimes)
    : comparison_(filter.comparison) {
  const bool equality = testsEquality(comparison_);
  for (const std::string& text :
       equality ? splitList(filter.operand) : std::vector{filter.operand}) {
    Operand& operand = operands_.emplace_back(composed(text).value_or(text));
    if (comparison_ == Comparison::Contains) operand.text = folded(text);
    if (comparison_ == Comparison::Contains || (equality && isPadded(text) && plainNumber(text)))
      continue;
    operand.number = plainNumber(text) ? plainNumber(text) : truthValue(text);
    if (!equality && !operand.number && numberReadings(text).possible != 0) {
      throw Error(formatted("In the filter {}, write the number in digits, with a decimal point.",
                            textOf(filter)));
    }
    TimeReadings time = timeReadings(text, dialect.firstYear.value_or(kUsualFirstYear));
    if (operand.number) {
      const bool shortYears = dialect.timeUnit == TimeUnit::ShortDigits && text.size() == 6;
      time.likely &= shortYears ? 0 : ~only(TimeUnit::ShortDigits);
      if (time.likely != only(TimeUnit::Digits)) continue;
    }
    const Ways ways = dialect.dateOrder && time.matter == Matter::DateOrder
                          ? time.possible & only(*dialect.dateOrder)
                          : time.likely;
    if (const auto way = time.agreedWay(ways)) {
      const auto [earliest, latest] = clock.show(time, *way);
      if (earliest != latest) throw zoneQuestion(text);
      operand.start = earliest;
      operand.length = time.length;
      operand.hasDate = time.hasDate;
      if (ofTimes) operand.number.reset();
    } else if (!equality && (time.possible != 0 || looksLikeTime(text))) {
      throw Error(formatted("In the filter {}, write a date that exists, as year-month-day.",
                            textOf(filter)));
    }
  }
}

bool RowFilter::readsNumbers() const {
  return std::ranges::any_of(operands_,
                             [](const Operand& each) { return each.number.has_value(); });
}

bool RowFilter::readsTimes() const {
  return std::ranges::any_of(operands_, [](const Operand& each) { return each.start.has_value(); });
}

std::optional<int> RowFilter::compare(std::string_view cell, const Operand& operand,
                                      CellReader& reader) {
  if (operand.number) {
    // Identifiers can have more digits than a double.
    if (isWhole(cell) && isWhole(operand.text)) return sortKey(cell).compare(sortKey(operand.text));
    if (const auto number = reader.number(cell))
      return static_cast<int>(*number > *operand.number) -
             static_cast<int>(*number < *operand.number);
  }
  if (operand.start) {
    if (const auto time = reader.time(cell); time && (time->hasDate || !operand.hasDate)) {
      const auto orderAt = [&](double seconds) {
        if (!operand.hasDate) seconds -= 86400 * std::floor(seconds / 86400);
        return static_cast<int>(seconds >= *operand.start + operand.length) -
               static_cast<int>(seconds < *operand.start);
      };
      if (orderAt(time->seconds) != orderAt(time->latest)) throw zoneQuestion(cell);
      return orderAt(time->seconds);
    }
  }
  return std::nullopt;
}

Fate RowFilter::judge(std::string_view cell, CellReader& reader) const {
  const auto keptIf = [](bool passes) { return passes ? Fate::Kept : Fate::Excluded; };
  const std::string text = CellReader::text(withoutFormulaGuard(cell));
  const Operand& first = operands_.front();
  if (comparison_ == Comparison::Contains)
    return keptIf(folded(text).find(first.text) != std::string::npos);
  if (testsEquality(comparison_)) {
    const bool listed = std::ranges::any_of(operands_, [&](const Operand& operand) {
      return text == operand.text || (text.empty() && operand.text == kBlankLabel) ||
             (!(isPadded(text) && plainNumber(text)) && compare(text, operand, reader) == 0);
    });
    return keptIf(listed == (comparison_ == Comparison::Equal));
  }

  if (text.empty()) return Fate::Missing;
  const std::optional order = first.number || first.start
                                  ? compare(text, first, reader)
                                  : sortKey(text).compare(sortKey(first.text));
  if (!order) return isMissing(text) ? Fate::Missing : Fate::Unreadable;
  if (*order == 0)
    return keptIf(comparison_ == Comparison::AtMost || comparison_ == Comparison::AtLeast);
  return keptIf((*order < 0) ==
                (comparison_ == Comparison::Less || comparison_ == Comparison::AtMost));
}

}  // namespace fibra::table
