#include "fibra/table/import.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/table/assemble.hpp"
#include "fibra/table/preview.hpp"
#include "fibra/table/stream.hpp"

namespace fibra::table {
namespace {

/// Returns whether the file was read to its end.
bool tallyFile(const Plan::File& file, Tally& tally, std::uint64_t rowLimit,
               const std::function<void(double)>& onProgress) {
  const std::unique_ptr<Source> source = openSource(file.facts.path, tally.plan.spec);
  const auto add = [&](const CodedBatch& coded, const Batch& batch, double fractionRead) {
    tally.add(coded, batch, file);
    onProgress(fractionRead);
    return tally.rows < rowLimit;
  };
  const bool whole = tally.rows < rowLimit ? streamFile(*source, tally.plan, file, file.wanted, add)
                                           : !source->next(file.wanted);
  tally.notes.insert(tally.notes.end(), source->facts().notes.begin(), source->facts().notes.end());
  return whole;
}

Imported importAsPlanned(const Plan& plan, std::uint64_t rowLimit, const Job& job) {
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
              job.report({formatted("Reading, {}", formatCount(tally.rows, "row", "rows")), done,
                          watch.seconds() * (1 / done - 1)});
            });
    bytesBefore += size;
  }

  job.report({.activity = "Ordering the labels"});
  const TraceScope scope(job.trace, {.name = "Order labels"});
  Imported result = assemble(tally, job);
  result.whole = whole;
  return result;
}

}  // namespace

Imported importTables(const Spec& spec, std::optional<std::uint64_t> rowLimit, const Job& job) {
  Plan plan(spec);
  Imported result;
  readSettled(plan, job,
              [&] { result = importAsPlanned(plan, rowLimit.value_or(UINT64_MAX), job); });
  if (!result.whole || result.run.rowsUsed() > 0) return result;
  std::string message =
      result.run.rows == 0 ? spec.files[0].string() + " has no rows of data." : "No row is left.";
  for (const DroppedRows& dropped : result.run.dropped) message += " " + sentenceFor(dropped);
  throw Error(message);
}

}  // namespace fibra::table
