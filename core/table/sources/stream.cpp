#include "fibra/table/sources/stream.hpp"

#include <atomic>

#include "fibra/base/formatted.hpp"
#include "fibra/base/pipeline.hpp"
#include "fibra/table/cells/settle.hpp"
#include "fibra/table/sources/csv_text.hpp"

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
  const auto& [cause, use, row] = problem;
  const std::string place =
      formatted("{}, {}, column {}", file.facts.path.string(), batch.place(row),
                file.facts.columns[file.columnOf[use]].name);
  if (const auto* question = std::get_if<NeedsChoice>(&cause))
    throw NeedsChoice(place + ": " + question->what(), question->parameter(), question->options());
  const auto& fault = std::get<BadCell>(cause);
  if (fault.kind == BadCell::Kind::NotUtf8 && file.facts.delimiter != 0)
    throw encodingQuestion(place);
  if (fault.kind != BadCell::Kind::Ambiguous) throw Error(place + ": " + fault.what());
  const auto matter = static_cast<std::size_t>(fault.matter);
  if (file.conventions[use].byMatter[matter].origin == Convention::Origin::Open)
    throw Unsettled(use, fault.matter);
  throw NeedsChoice(place + ": " + fault.what(),
                    std::array{"decimal", "date-order", "time-unit"}.at(matter));
}

}  // namespace

bool streamFile(Source& source, const Plan& plan, const Plan::File& file,
                std::span<const std::size_t> columns, const BatchSink& sink) {
  struct Slot {
    std::unique_ptr<Batch> batch;
    double fractionRead = 0;
    CodedBatch coded;
  };
  std::atomic<bool> enough = false;
  bool whole = false;
  const auto read = [&](Slot& slot) {
    slot.batch = source.next(columns);
    slot.fractionRead = source.fractionRead();
    whole = !slot.batch;
    return !whole && !enough;
  };
  const auto code = [&](Slot& slot) { slot.coded = codeBatch(*slot.batch, plan, file); };
  const auto add = [&](Slot& slot) {
    if (slot.coded.problem) raise(*slot.coded.problem, *slot.batch, file);
    enough = !sink(slot.coded, *slot.batch, slot.fractionRead);
    slot = {};
  };
  runPipeline<Slot>(read, code, add);
  return whole;
}

void readSettled(Plan& plan, const Job& job, const std::function<void()>& read) {
  while (true) {
    try {
      read();
      return;
    } catch (const Unsettled& open) {
      settle(plan, open.use, open.matter, job);
    }
  }
}

}  // namespace fibra::table
