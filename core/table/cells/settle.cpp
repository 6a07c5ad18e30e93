#include "fibra/table/cells/settle.hpp"

#include <algorithm>
#include <bit>

#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/cell_text.hpp"

namespace fibra::table {
namespace {

struct Evidence {
  Ways ways = kAllWays;
  Ways usual = kAllWays;  ///< For all the ambiguous cells.
  bool ambiguous = false;

  /// Returns whether the cell is ambiguous.
  bool weigh(const Readings& readings, Ways allowed) {
    Ways likely = readings.likely & allowed;
    if (likely == 0 && allowed != kAllWays) likely = readings.possible & allowed;
    if ((ways & likely) != 0) ways &= likely;
    if (likely == 0 || readings.agreedWay(likely)) return false;
    usual &= readings.usual;
    return ambiguous = true;
  }
};

/// In a file that is parted by commas the point is the decimal mark, unless these speak against it.
struct PointDoubts {
  bool pointed = false;  ///< 1.234
  bool bare = false;     ///< 950, as a writer of thousands would have it
  bool grouped = false;  ///< 1.234,5

  void weigh(std::string_view cell, const Readings& readings, bool ambiguous) {
    const bool hasPoint = cell.find('.') != std::string_view::npos;
    pointed = pointed || (ambiguous && hasPoint);
    bare = bare || (!cell.empty() && cell != "0" && std::ranges::all_of(cell, isDigit));
    grouped = grouped || (hasPoint && readings.likely == only(DecimalMark::Comma));
  }
};

/// Calls `decides(cell)` down the column until it returns true.
template <class Decides>
void search(const Plan& plan, const Plan::File& file, std::size_t use, const Job& job,
            Decides decides) {
  const std::unique_ptr<Source> source = plan.open(file.part);
  const std::size_t column = file.columnOf[use];
  Cells cells;
  while (const std::unique_ptr<Batch> batch = source->next(file.wanted)) {
    job.throwIfStopped();
    job.report({"Looking at " + plan.heading(use), source->fractionRead()});
    batch->parse(file.wanted.back() + 1);
    batch->read(column, cells);
    if (std::ranges::any_of(cells, decides, cleaned)) return;
  }
}

Evidence decimalEvidence(const Plan& plan, const Plan::File& file, std::size_t use,
                         const Job& job) {
  const bool byCommas = file.facts.delimiter == ',';
  Evidence evidence;
  PointDoubts doubts;
  search(plan, file, use, job, [&](std::string_view cell) {
    const Readings readings = numberReadings(cell);
    doubts.weigh(cell, readings, evidence.weigh(readings, kAllWays));
    return evidence.ways == only(DecimalMark::Point) ||
           (evidence.ways == only(DecimalMark::Comma) && (!byCommas || doubts.grouped));
  });
  if (byCommas && evidence.ways == only(DecimalMark::Comma) && doubts.pointed && !doubts.grouped)
    return {kAllWays, 0, true};
  if (!byCommas || doubts.bare) evidence.usual = 0;
  return evidence;
}

Evidence timeEvidence(const Plan& plan, const Plan::File& file, std::size_t use, Matter matter,
                      const Job& job) {
  Conventions conventions = file.conventions[use];
  const Ways allowed = conventions[matter].allowed;
  Evidence evidence{allowed};
  search(plan, file, use, job, [&](std::string_view cell) {
    const TimeReadings readings = timeReadings(cell, conventions.firstYear);
    if (readings.matter == matter) evidence.weigh(readings, allowed);
    return std::has_single_bit(evidence.ways);
  });
  // 200811 is not a month to one who bins it by the day.
  for (std::size_t other = 0; other < plan.uses() && matter == Matter::TimeUnit; ++other) {
    const ModeSpec* mode = plan.modeOf(other);
    if (mode != nullptr && file.columnOf[other] == file.columnOf[use] && binsTimes(mode->bin) &&
        mode->bin > Bin::Month)
      evidence.usual = allowed == kAllWays ? 0 : only(TimeUnit::ShortDigits);
  }
  return evidence;
}

/// The custom in words. They quote no cell, since a filter may exclude that row.
const char* customOf(Matter matter, Ways way) {
  if (matter == Matter::Decimal) return "A point before three digits was read as a decimal point";
  if (matter == Matter::DateOrder) return "Dates with points were read with the day first";
  return way == only(TimeUnit::Digits) ? "Times in digits were read with a year of four digits"
                                       : "Times in digits were read with a year of two digits";
}

}  // namespace

void settle(Plan& plan, std::size_t use, Matter matter, const Job& job) {
  std::vector<Evidence> found(plan.files.size());
  Ways common = kAllWays;
  for (std::size_t f = 0; f < found.size(); ++f) {
    Plan::File& file = plan.files[f];
    if (file.conventions[use][matter].origin == Convention::Origin::Open) {
      found[f] = matter == Matter::Decimal ? decimalEvidence(plan, file, use, job)
                                           : timeEvidence(plan, file, use, matter, job);
    }
    common &= found[f].ways;
  }
  for (std::size_t f = 0; f < found.size(); ++f) {
    Plan::File& file = plan.files[f];
    auto [ways, usual, ambiguous] = found[f];
    if (common != 0) ways = common;
    if (!std::has_single_bit(ways) && ambiguous && (ways & usual) != 0) {
      ways = usual;
      plan.notes.push_back(formatted("{}, in {}.", customOf(matter, ways), plan.heading(use)));
    }
    for (std::size_t other = 0; other < plan.uses(); ++other) {
      Convention& convention = file.conventions[other][matter];
      if (file.columnOf[other] == file.columnOf[use] &&
          convention.origin == Convention::Origin::Open)
        convention = {ways, Convention::Origin::Found, convention.allowed};
    }
  }
}

}  // namespace fibra::table
