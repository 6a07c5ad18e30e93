#include "fibra/table/import.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/table/preview.hpp"
#include "fibra/table/sources/stream.hpp"
#include "fibra/table/sums/assemble.hpp"

namespace fibra::table {
namespace {

/// Returns whether the file was read to its end.
bool tallyFile(const Plan::File& file, Tally& tally, std::uint64_t rowLimit,
               const std::function<void(double)>& onProgress) {
  const std::unique_ptr<Source> source = tally.plan.open(file.part);
  const auto add = [&](const CodedBatch& coded, const Batch& batch, double fractionRead) {
    tally.add(coded, batch, file);
    onProgress(fractionRead);
    return tally.ledger.rows() < rowLimit;
  };
  const bool whole = tally.ledger.rows() < rowLimit
                         ? streamFile(*source, tally.plan, file, file.wanted, add)
                         : !source->next(file.wanted);
  tally.notes.insert(tally.notes.end(), source->facts().notes.begin(), source->facts().notes.end());
  return whole;
}

/// Nothing if the rows do not tell.
std::optional<Absent> absentOf(const Imported& imported, const Plan& plan, bool valuesAreMissing) {
  const Spec& spec = plan.spec;
  if (spec.absent) return spec.absent;
  if (spec.aggregate == Aggregate::Count || spec.aggregate == Aggregate::Presence)
    return Absent::Zero;
  if (spec.aggregate != Aggregate::Sum) return Absent::Unknown;
  // Counts, and amounts that add up, are of events. One value to a cell is a measurement.
  const auto& values = imported.entries.values;
  // A matrix, or a file for each sample, lists what was measured.
  const bool measured = spec.shaping.isWide() || !spec.shaping.filesAs.empty();
  if (imported.merged > 0 && !(spec.shaping.isWide() && valuesAreMissing)) return Absent::Zero;
  if (measured && imported.whole && fillsShape(shapeOf(imported.modes), values.size()))
    return Absent::Zero;
  if (measured && (imported.whole || spec.shaping.isWide())) return Absent::Unknown;
  if (!imported.whole) return std::nullopt;
  // Fibra, pandas and R head the cells of any array "value", so its whole numbers need be no
  // counts.
  if (valuesAreMissing && plan.listsCells()) return Absent::Unknown;
  if (std::ranges::all_of(values, [](double x) { return x >= 0 && x == std::floor(x); }))
    return Absent::Zero;
  if (valuesAreMissing) return Absent::Unknown;
  if (fillsShape(shapeOf(imported.modes), values.size())) return Absent::Zero;
  return std::nullopt;
}

/// Returns whether it found rows to be totals that were taken for data.
bool learnTotals(Plan& plan, const RowLedger& ledger) {
  bool found = false;
  for (std::size_t f = 0; f < plan.files.size(); ++f) {
    for (const TotalMarks marks : ledger.sumsOf(f).proven()) {
      if (marks != kUnlabelled || plan.spec.totals == Totals::Drop)
        found = plan.files[f].totals.insert(marks).second || found;
    }
  }
  return found;
}

/// Nothing if the plan has changed, and the files must be read again.
std::optional<Imported> importAsPlanned(Plan& plan, std::uint64_t rowLimit, const Job& job) {
  double bytes = 0;
  for (const Plan::File& file : plan.files) bytes += static_cast<double>(file.stamp.bytes);
  const Stopwatch watch;
  Tally tally(plan);
  bool whole = true;
  double bytesBefore = 0;
  for (const Plan::File& file : plan.files) {
    const TraceScope scope(job.trace, {.name = "Read table", .bytes = file.stamp.bytes});
    const auto size = static_cast<double>(file.stamp.bytes);
    whole = whole && tallyFile(file, tally, rowLimit, [&](double fraction) {
              job.throwIfStopped();
              const double done = (bytesBefore + fraction * size) / bytes;
              job.report({formatted("Reading, {}", formatCount(tally.ledger.rows(), "row", "rows")),
                          done, watch.seconds() * (1 / done - 1)});
            });
    bytesBefore += size;
  }
  if (whole && learnTotals(plan, tally.ledger)) return std::nullopt;
  if (whole) tally.ledger.checkWhole();

  job.report({.activity = "Ordering the labels"});
  const TraceScope scope(job.trace, {.name = "Order labels"});
  Imported result = assemble(tally, job);
  result.whole = whole;
  result.absent = absentOf(result, plan, tally.ledger.valuesAreMissing());
  if (whole && !result.absent) {
    throw NeedsChoice(
        formatted("Some cells have no row, and {} does not show whether they are zero or were not "
                  "measured. Say which.",
                  plan.heading(plan.uses() - 1)),
        "absent");
  }
  return result;
}

}  // namespace

Imported importTables(const Spec& spec, std::optional<std::uint64_t> rowLimit, const Job& job) {
  Plan plan(spec);
  std::optional<Imported> made;
  while (!made) {
    readSettled(plan, job,
                [&] { made = importAsPlanned(plan, rowLimit.value_or(UINT64_MAX), job); });
  }
  Imported result = std::move(*made);
  if (!result.whole || result.run.rowsUsed() > 0) return result;
  std::string message =
      result.run.rows == 0 ? spec.files[0].string() + " has no rows of data." : "No row is left.";
  for (const DroppedRows& dropped : result.run.dropped) message += " " + sentenceFor(dropped);
  throw Error(message);
}

}  // namespace fibra::table
