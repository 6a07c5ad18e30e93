#include "fibra/table/import.hpp"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <atomic>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/table/assemble.hpp"
#include "fibra/table/csv_text.hpp"
#include "fibra/table/preview.hpp"
#include "fibra/table/settle.hpp"

namespace fibra::table {
namespace {

/// A cell needs a convention that the rest of its column may give.
struct Unsettled : std::exception {
  Unsettled(std::size_t column, Matter about) : use(column), matter(about) {}
  std::size_t use;
  Matter matter;
};

[[noreturn]] void raise(const CodedBatch::Problem& problem, const Batch& batch,
                        const Plan::File& file) {
  const auto& [fault, use, row] = problem;
  const std::string place =
      formatted("{}, {}, column {}", file.facts.path.string(), batch.place(row),
                file.facts.columns[file.columnOf[use]].name);
  if (fault.kind == BadCell::Kind::NotUtf8 && file.facts.delimiter != 0)
    throw encodingQuestion(place);
  if (fault.kind != BadCell::Kind::Ambiguous) throw Error(place + ": " + fault.what());
  const auto matter = static_cast<std::size_t>(fault.matter);
  if (file.conventions[use].byMatter[matter].origin == Convention::Origin::Open)
    throw Unsettled(use, fault.matter);
  throw NeedsChoice(place + ": " + fault.what(),
                    std::array{"decimal", "date-order", "time-unit"}.at(matter));
}

/// One thread reads, all code batches, and one at a time adds them up in order. Returns whether the
/// file was read to its end.
bool tallyFile(const Plan::File& file, Tally& tally, std::uint64_t rowLimit,
               const std::function<void(double)>& onProgress) {
  struct Slot {
    std::unique_ptr<Batch> batch;
    double fractionRead = 0;
    CodedBatch coded;
  };
  const std::unique_ptr<Source> source = openSource(file.facts.path, tally.plan.spec);
  std::vector<Slot> slots(2 * static_cast<std::size_t>(availableThreads()));
  std::size_t started = 0;
  std::atomic<bool> enough = tally.rows >= rowLimit;
  bool whole = false;
  const auto read = [&](tbb::flow_control& control) {
    Slot* slot = &slots[started++ % slots.size()];
    slot->batch = source->next(file.wanted);
    slot->fractionRead = source->fractionRead();
    whole = !slot->batch;
    if (whole || enough) control.stop();
    return slot;
  };
  const auto code = [&](Slot* slot) {
    slot->coded = codeBatch(*slot->batch, tally.plan, file);
    return slot;
  };
  const auto add = [&](Slot* slot) {
    if (slot->coded.problem) raise(*slot->coded.problem, *slot->batch, file);
    tally.add(slot->coded, *slot->batch, file);
    enough = tally.rows >= rowLimit;
    onProgress(slot->fractionRead);
    *slot = {};
  };
  tbb::parallel_pipeline(slots.size(),
                         tbb::make_filter<void, Slot*>(tbb::filter_mode::serial_in_order, read) &
                             tbb::make_filter<Slot*, Slot*>(tbb::filter_mode::parallel, code) &
                             tbb::make_filter<Slot*, void>(tbb::filter_mode::serial_in_order, add));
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
  while (true) {
    try {
      Imported result = importAsPlanned(plan, rowLimit.value_or(UINT64_MAX), job);
      if (!result.whole || result.run.rowsUsed() > 0) return result;
      std::string message = result.run.rows == 0 ? spec.files[0].string() + " has no rows of data."
                                                 : "No row is left.";
      for (const DroppedRows& dropped : result.run.dropped) message += " " + sentenceFor(dropped);
      throw Error(message);
    } catch (const Unsettled& open) {
      settle(plan, open.use, open.matter, job);
    }
  }
}

}  // namespace fibra::table
