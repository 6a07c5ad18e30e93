#include "fibra/table/cells/cell_reader.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/time/zone_abbreviations.hpp"

namespace fibra::table {
namespace {

std::string meaningsOf(const Readings& readings, Ways ways) {
  constexpr Ways kDigits = only(TimeUnit::Digits) | only(TimeUnit::ShortDigits);
  if (readings.matter == Matter::TimeUnit && (ways & ~kDigits) != 0)
    return "a count of seconds from 1970, a spreadsheet's day, or another count";
  std::string meanings;
  for (std::size_t way = 0; way < readings.values.size(); ++way) {
    if ((ways & only(way)) == 0) continue;
    const double value = readings.values[way];
    const std::string meaning = readings.matter == Matter::Decimal
                                    ? formatted("{}", value)
                                    : labelOf({"", Bin::Day}, binOfTime(Bin::Day, value));
    if (meanings.find(meaning) == std::string::npos || readings.matter == Matter::Decimal)
      meanings += (meanings.empty() ? "" : " or ") + meaning;
  }
  return meanings;
}

const char* requestFor(Matter matter) {
  return std::array{"Say which is the decimal mark.", "Say in which order dates are written.",
                    "Say what the times count."}
      .at(static_cast<std::size_t>(matter));
}

}  // namespace

std::optional<int> CellReader::choose(const Readings& readings, std::string_view cell) {
  const Convention& convention = conventions_[readings.matter];
  Ways ways = readings.possible & convention.ways;
  if ((ways & readings.likely) != 0) ways &= readings.likely;
  if (const auto way = readings.agreedWay(ways)) return way;
  if ((readings.possible & convention.allowed) == 0 ||
      (ways == 0 && convention.origin == Convention::Origin::Given))
    return std::nullopt;
  throw BadCell(ways == 0
                    ? formatted("{} is not written as other rows are. {}", io::excerpt(cell),
                                requestFor(readings.matter))
                    : formatted("{} can be {}, and no other row tells which. {}", io::excerpt(cell),
                                meaningsOf(readings, ways), requestFor(readings.matter)),
                BadCell::Kind::Ambiguous, readings.matter);
}

std::optional<double> CellReader::number(std::string_view cell) {
  const Readings readings = numberReadings(cell);
  const std::optional way = choose(readings, cell);
  return way ? std::optional(readings.values[*way]) : std::nullopt;
}

std::optional<LocalTime> CellReader::time(std::string_view cell) {
  const TimeReadings readings = timeReadings(cell, conventions_.firstYear);
  const std::optional way = choose(readings, cell);
  if (!way) return std::nullopt;
  if ((readings.shortYear & only(*way)) != 0)
    seen_.shortYears.set(binOfTime(Bin::Year, readings.values[*way] + readings.offset) % 100);
  seen_.awayFromUtc = seen_.awayFromUtc || readings.offset != 0 || !readings.abbreviation.empty();
  const auto [earliest, latest] = clock_.show(readings, *way, conventions_.utc);
  return LocalTime{earliest, readings.hasDate, latest};
}

NeedsChoice zoneQuestion(std::string_view cell) {
  const std::string abbreviation = timeReadings(cell).abbreviation;
  std::vector<NeedsChoice::Option> options;
  for (const ZoneMeaning& meaning : meaningsOfAbbreviation(abbreviation)) {
    options.push_back(
        {std::string(meaning.zone), formatted("{} (UTC{:+})", meaning.zone, meaning.hours)});
  }
  return {formatted("{} in {} may be several time zones, and the result depends on which. Name the "
                    "zone that it belongs to.",
                    abbreviation, io::excerpt(cell)),
          "abbreviations", std::move(options)};
}

std::string CellReader::text(std::string_view cell) {
  std::optional text = composed(cell);
  if (!text) throw BadCell("this is not UTF-8 text.", BadCell::Kind::NotUtf8);
  return std::move(*text);
}

}  // namespace fibra::table
