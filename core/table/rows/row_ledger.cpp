#include "fibra/table/rows/row_ledger.hpp"

#include <algorithm>
#include <chrono>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/preview.hpp"

namespace fibra::table {
namespace {

/// A year of two digits is in doubt so far beyond both today and the year before it in its column,
/// and in any case so far beyond today.
constexpr int kWidestGap = 10;
constexpr int kFurthestAhead = 30;

int thisYear() {
  const auto today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  return static_cast<int>(std::chrono::year_month_day(today).year());
}

}  // namespace

void RowLedger::refuseBadRows(const CodedBatch& coded, const Batch& batch,
                              const Plan::File& file) const {
  const CodedBatch::Drop* first = nullptr;
  for (const CodedBatch::Drop& drop : coded.drops) {
    const bool bad = drop.fate == Fate::Unreadable ||
                     (drop.fate == Fate::Excluded && plan_.modeOf(drop.use) != nullptr);
    if (bad && (first == nullptr || drop.firstRow < first->firstRow)) first = &drop;
  }
  if (first == nullptr && batch.misfits() == 0) return;
  const Batch::FirstMisfit misfit = batch.firstMisfit();
  const std::string fault =
      first != nullptr && (batch.misfits() == 0 || first->firstRow < misfit.rowsBefore)
          ? formatted("{}: {}: {}", batch.place(first->firstRow),
                      plan_.reasonFor(first->use, first->fate), io::excerpt(first->firstCell))
          : formatted("{}: {}", misfit.place, misfit.fault);
  throw NeedsChoice(formatted("{}, {}. Mend the row, or have such rows dropped and counted.",
                              file.facts.path.string(), fault),
                    "bad-rows", {{"drop", "Drop the rows that cannot be read"}});
}

void RowLedger::checkPercents(const CodedBatch& coded, const Batch& batch, const Plan::File& file) {
  const auto note = [&](std::string& place, std::optional<std::size_t> row) {
    if (row && place.empty()) place = file.facts.path.string() + ", " + batch.place(*row);
  };
  note(percentPlace_, coded.percentRow);
  note(plainPlace_, coded.plainRow);
  if (percentPlace_.empty() || plainPlace_.empty()) return;
  throw Error(formatted(
      "{}: {} has no percent sign here, but has one in {}. Write all of the column in one way.",
      plainPlace_, plan_.heading(plan_.uses() - 1), percentPlace_));
}

void RowLedger::add(const CodedBatch& coded, const Batch& batch, const Plan::File& file) {
  if (!plan_.spec.dropBadRows) refuseBadRows(coded, batch, file);
  checkPercents(coded, batch, file);
  const std::string name = file.facts.path.filename().string() + ", ";
  // An example is kept in the project, so it quotes only a row that has passed every filter.
  if (misfits_.count == 0 && batch.misfits() > 0) {
    const Batch::FirstMisfit misfit = batch.firstMisfit();
    misfits_.example = name + misfit.place + (plan_.filters.empty() ? ": " + misfit.fault : "");
  }
  if (totals_.count == 0 && coded.totals > 0)
    totals_.example = name + batch.place(coded.firstTotal);
  misfits_.count += batch.misfits();
  headers_.count += coded.headers;
  totals_.count += coded.totals;
  rows_ += batch.misfits() + coded.headers + coded.totals + coded.kept.size();
  for (const CodedBatch::Drop& drop : coded.drops) {
    DroppedRows& dropped = droppedByUse_[{drop.use, drop.fate}];
    if (dropped.count == 0) {
      dropped.reason = plan_.reasonFor(drop.use, drop.fate);
      dropped.example = name + batch.place(drop.firstRow);
      if (drop.use >= plan_.filters.size() && !drop.firstCell.empty())
        dropped.example += ": " + io::excerpt(drop.firstCell);
    }
    dropped.count += drop.count;
    rows_ += drop.count;
  }

  guarded_ = guarded_ || coded.guarded;
  for (std::size_t use = 0; use < times_.size(); ++use) {
    times_[use].shortYears |= coded.times[use].shortYears;
    times_[use].awayFromUtc = times_[use].awayFromUtc || coded.times[use].awayFromUtc;
  }
  for (const auto& [marks, group] : coded.sums.groups)
    sums_[&file - plan_.files.data()].groups[marks].add(group);
}

bool RowLedger::valuesAreMissing() const {
  return !plan_.spec.value.empty() && droppedByUse_.contains({plan_.uses() - 1, Fate::Missing});
}

void RowLedger::checkCentury(std::size_t use) const {
  const ModeSpec* mode = plan_.modeOf(use);
  if (mode != nullptr && mode->bin == Bin::HourOfDay) return;
  const int today = thisYear();
  int reached = today;
  for (int year = today + 1; year < kUsualFirstYear + 100; ++year) {
    if (!times_[use].shortYears[year % 100]) continue;
    if (year - std::exchange(reached, year) <= kWidestGap && year - today <= kFurthestAhead)
      continue;
    std::vector<NeedsChoice::Option> options;
    for (const int first : {today - 99, kUsualFirstYear})
      options.push_back({std::to_string(first), formatted("{} to {}", first, first + 99)});
    throw NeedsChoice(formatted("{} has the year {:02}, which can be {} or {}. Say from which year "
                                "on two digits count.",
                                plan_.heading(use), year % 100, year - 100, year),
                      "first-year", std::move(options));
  }
}

void RowLedger::checkWhole() const {
  for (std::size_t use = 0; use < times_.size() && !plan_.spec.dialect.firstYear; ++use)
    checkCentury(use);
  for (std::size_t f = 0; f < sums_.size() && !plan_.spec.totals; ++f) {
    if (sums_[f].proven().contains(kUnlabelled)) {
      throw NeedsChoice(plan_.files[f].facts.path.string() +
                            ": the last row has no label, and holds the sum of "
                            "the others. Say whether it is a total or data.",
                        "totals");
    }
    if (const TotalSums::Group* group = sums_[f].unproven()) {
      throw NeedsChoice(
          formatted("{}, {} may mark a row of totals, but no sum of the other rows bears that out. "
                    "Say whether such rows are totals or data.",
                    plan_.files[f].facts.path.string(), group->place),
          "totals");
    }
  }
}

void RowLedger::describe(TableRun& run, std::vector<std::string>& warnings) const {
  run.rows = rows_;
  if (std::ranges::any_of(plan_.spec.modes, binsTimes, &ModeSpec::bin)) {
    run.timeZone = plan_.clock.zoneName();
    if (run.timeZone.empty())
      run.timeZone = std::ranges::any_of(times_, &TimesSeen::awayFromUtc) ? "as written" : "UTC";
  }
  if (guarded_) {
    warnings.emplace_back(
        "An apostrophe before =, +, - or @ was taken for a spreadsheet's mark of text, and "
        "dropped.");
  }
  if (!percentPlace_.empty()) warnings.emplace_back("Percentages were read as fractions of 1.");
  const auto report = [&](const DroppedRows& dropped, bool asked) {
    if (dropped.count == 0) return;
    run.dropped.push_back(dropped);
    if (!asked) warnings.push_back(sentenceFor(dropped));
  };
  for (const DroppedRows* dropped : {&misfits_, &headers_, &totals_}) report(*dropped, false);
  for (const auto& [cause, dropped] : droppedByUse_)
    report(dropped, cause.first < plan_.filters.size() && cause.second == Fate::Excluded);
}

}  // namespace fibra::table
