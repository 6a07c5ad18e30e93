#include "fibra/table/preview.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/error.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/proposal.hpp"
#include "fibra/table/sources/parts.hpp"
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
  const auto addIf = [&](bool suit, std::initializer_list<Bin> more) {
    if (suit) std::ranges::copy(more, std::back_inserter(bins));
  };
  addIf(sample.kind == ColumnKind::Number, {Bin::Category, Bin::Width, Bin::Log10});
  addIf(dates, {Bin::Year, Bin::Month, Bin::Week, Bin::Day, Bin::Weekday});
  addIf(dates && clocks, {Bin::Hour, Bin::Minute, Bin::Second, Bin::Duration});
  addIf(clocks, {Bin::HourOfDay});
  addIf(sample.kind == ColumnKind::Time && sample.areNumbers, {Bin::Width, Bin::Log10});
  return bins;
}

/// The first rows of a part.
struct Start {
  std::unique_ptr<Source> source;
  std::unique_ptr<Batch> batch;
  std::vector<Cells> cells;
  std::vector<ColumnSample> samples;

  Start(const Part& part, const Spec& spec, const Job& job) : source(openSource(part, spec)) {
    const std::vector<Column>& columns = source->facts().columns;
    std::vector<std::size_t> all(columns.size());
    std::iota(all.begin(), all.end(), 0);
    batch = source->next(all);
    if (batch) batch->parse(0);
    for (const std::size_t column : all) {
      job.throwIfStopped();
      Cells& read = cells.emplace_back();
      if (batch) batch->read(column, read);
      std::ranges::transform(read, read.begin(), cleaned);
      samples.push_back(sampleOf(columns[column].name, read));
    }
  }
};

}  // namespace

Preview preview(const Spec& spec, const Job& job) {
  Preview result;
  const std::vector<Part> parts = partsOf(spec, result.notes);
  const Start first(parts[0], spec, job);
  const Source::Facts& facts = first.source->facts();
  result.spec = spec;
  result.parts = parts.size();
  result.format = facts.format;
  result.notes.insert(result.notes.end(), facts.notes.begin(), facts.notes.end());
  result.rowsSampled = first.batch ? first.batch->rows() : 0;
  result.rows.resize(std::min(result.rowsSampled, kRowsShown));
  for (std::size_t c = 0; c < first.samples.size(); ++c) {
    for (std::size_t row = 0; row < result.rows.size(); ++row)
      result.rows[row].emplace_back(first.cells[c][row]);
    const ColumnSample& sample = first.samples[c];
    result.columns.push_back({sample.name, sample.kind, sample.distinct.size(), binsFor(sample)});
  }
  std::erase_if(result.rows, [](const std::vector<std::string>& row) {
    return std::ranges::all_of(row, &std::string::empty);
  });

  const std::span own = std::span(first.samples).first(facts.columns.size() - facts.madeColumns);
  const bool sheets = parts.size() > 1 && parts[0].path == parts[1].path;
  if (sheets) result.proposedShaping.filesAs = "sheet";
  if (!proposeWide(own, facts.headsWideTable, result)) {
    propose(std::span(first.samples).first(own.size() + parts[0].keys.size()), result);
  } else if (parts.size() > 1 && !sheets && overlap(own, Start(parts[1], spec, job).samples)) {
    result.proposedShaping.filesAs = "sample";
  }
  return result;
}

}  // namespace fibra::table
