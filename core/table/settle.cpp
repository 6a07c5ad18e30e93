#include "fibra/table/settle.hpp"

#include <bit>

#include "fibra/base/formatted.hpp"
#include "fibra/io/fields.hpp"
#include "fibra/table/cell_text.hpp"

namespace fibra::table {
namespace {

struct Evidence {
  Ways ways = kAllWays;
  Ways usual = kAllWays;    ///< For all the ambiguous cells.
  std::string ambiguous{};  ///< The first.
  std::string decisive{};   ///< The cell that left one way, and its place.

  void weigh(const Readings& readings, std::string_view cell) {
    if ((ways & readings.likely) != 0) ways &= readings.likely;
    if (readings.likely == 0 || readings.agreedWay(readings.likely)) return;
    usual &= readings.usual;
    if (ambiguous.empty()) ambiguous = cell;
  }
};

Evidence evidenceIn(const Plan& plan, const Plan::File& file, std::size_t use, Matter matter,
                    const Job& job) {
  const std::unique_ptr<Source> source = openSource(file.facts.path, plan.spec);
  const std::size_t column = file.columnOf[use];
  Evidence evidence;
  Cells cells;
  while (const std::unique_ptr<Batch> batch = source->next({&column, 1})) {
    job.throwIfStopped();
    job.report({"Looking at " + plan.heading(use), source->fractionRead()});
    batch->parse();
    batch->read(column, cells);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const std::string_view cell = cleaned(cells[row]);
      if (matter == Matter::Decimal) {
        evidence.weigh(numberReadings(cell), cell);
      } else if (const TimeReadings readings = timeReadings(cell); readings.matter == matter) {
        evidence.weigh(readings, cell);
      }
      if (!std::has_single_bit(evidence.ways)) continue;
      evidence.decisive = formatted("{}, {}: {}", file.facts.path.filename().string(),
                                    batch->place(row), io::excerpt(cell));
      return evidence;
    }
  }
  // Semicolons are the custom where the point parts thousands.
  if (matter == Matter::Decimal && file.facts.delimiter == ';') evidence.usual = 0;
  return evidence;
}

}  // namespace

void settle(Plan& plan, std::size_t use, Matter matter, const Job& job) {
  std::vector<Evidence> found(plan.files.size());
  Ways common = kAllWays;
  for (std::size_t f = 0; f < found.size(); ++f) {
    if (plan.files[f].conventions[use][matter].origin == Convention::Origin::Open)
      found[f] = evidenceIn(plan, plan.files[f], use, matter, job);
    common &= found[f].ways;
  }
  for (std::size_t f = 0; f < found.size(); ++f) {
    Plan::File& file = plan.files[f];
    auto& [ways, usual, ambiguous, decisive] = found[f];
    if (matter == Matter::Decimal && ways == only(DecimalMark::Comma) &&
        file.facts.delimiter != ';') {
      plan.notes.push_back(
          formatted("{} shows that {} has decimal commas, so a point there parts thousands.",
                    decisive, plan.heading(use)));
    }
    if (common != 0) ways = common;
    if (!std::has_single_bit(ways) && !ambiguous.empty() && (ways & usual) != 0) {
      ways = usual;
      plan.notes.push_back(
          formatted("{} in {} was read {}.", io::excerpt(ambiguous), plan.heading(use),
                    matter == Matter::Decimal ? "with a decimal point, not in thousands"
                                              : "with the day first"));
    }
    for (std::size_t other = 0; other < plan.uses(); ++other) {
      Convention& convention = file.conventions[other][matter];
      if (file.columnOf[other] == file.columnOf[use] &&
          convention.origin == Convention::Origin::Open)
        convention = {ways, Convention::Origin::Found};
    }
  }
}

}  // namespace fibra::table
