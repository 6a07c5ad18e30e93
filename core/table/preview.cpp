#include "fibra/table/preview.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/error.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/proposal.hpp"
#include "fibra/table/sources/source.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kRowsShown = 100;

std::vector<Bin> binsFor(const ColumnSample& sample) {
  std::vector<Bin> bins{Bin::None};
  // Any number may count time.
  const bool dates =
      sample.kind == ColumnKind::Number || (sample.kind == ColumnKind::Time && sample.hasDates);
  const bool clocks = sample.kind == ColumnKind::Number || sample.hasClocks;
  if (sample.kind == ColumnKind::Number) bins.insert(bins.end(), {Bin::Width, Bin::Log10});
  if (dates) bins.insert(bins.end(), {Bin::Year, Bin::Month, Bin::Week, Bin::Day, Bin::Weekday});
  if (dates && clocks) bins.push_back(Bin::Hour);
  if (clocks) bins.push_back(Bin::HourOfDay);
  if (sample.kind == ColumnKind::Time && sample.areNumbers)
    bins.insert(bins.end(), {Bin::Width, Bin::Log10});
  return bins;
}

}  // namespace

Preview preview(const Spec& spec, const Job& job) {
  if (spec.files.empty()) throw Error("Name a table to import.");
  const std::unique_ptr<Source> source = openSource(spec.files[0], spec);
  const Source::Facts& facts = source->facts();
  Preview result;
  result.spec = spec;
  result.format = facts.format;
  result.notes = facts.notes;

  std::vector<std::size_t> all(facts.columns.size());
  std::iota(all.begin(), all.end(), 0);
  const std::unique_ptr<Batch> batch = source->next(all);
  if (batch) batch->parse(0);
  result.rowsSampled = batch ? batch->rows() : 0;
  result.rows.resize(std::min(result.rowsSampled, kRowsShown));
  std::vector<ColumnSample> samples;
  for (const std::size_t column : all) {
    job.throwIfStopped();
    Cells cells;
    if (batch) batch->read(column, cells);
    std::ranges::transform(cells, cells.begin(), cleaned);
    for (std::size_t row = 0; row < result.rows.size(); ++row)
      result.rows[row].emplace_back(cells[row]);
    const ColumnSample& sample =
        samples.emplace_back(sampleOf(facts.columns[column].name, std::move(cells)));
    result.columns.push_back({sample.name, sample.kind, sample.distinct.size(), binsFor(sample)});
  }
  std::erase_if(result.rows, [](const std::vector<std::string>& row) {
    return std::ranges::all_of(row, &std::string::empty);
  });
  propose(samples, result);
  return result;
}

}  // namespace fibra::table
