#include "fibra/table/cell_reader.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/io/fields.hpp"
#include "fibra/table/bins.hpp"
#include "fibra/table/cell_text.hpp"

namespace fibra::table {
namespace {

std::string meaningsOf(const Readings& readings, Ways ways) {
  if (readings.matter == Matter::TimeUnit)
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
  if (ways == 0 && (readings.possible == 0 || convention.origin == Convention::Origin::Given))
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
  const TimeReadings readings = timeReadings(cell);
  const std::optional way = choose(readings, cell);
  if (!way) return std::nullopt;
  const double seconds = readings.values[*way];
  const bool utc = conventions_.utc || (readings.utc & only(*way)) != 0;
  return LocalTime{utc ? zone_.local(seconds) : seconds, readings.hasDate};
}

std::string CellReader::text(std::string_view cell) {
  std::optional text = composed(cell);
  if (!text) throw BadCell("this is not UTF-8 text.", BadCell::Kind::NotUtf8);
  return std::move(*text);
}

}  // namespace fibra::table
