#include "fibra/table/sums/assemble.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/label_kind.hpp"
#include "fibra/table/cells/label_order.hpp"
#include "fibra/table/preview.hpp"

namespace fibra::table {
namespace {

using Texts = std::vector<std::string>;
using Counts = std::vector<std::uint64_t>;

/// An axis in its final order. Provisional index k becomes `finalOf[k − first]`.
struct FinalAxis {
  Index first = 0;
  std::vector<Index> finalOf;
  std::shared_ptr<const Texts> labels;
};

class Assembler {
 public:
  explicit Assembler(Tally& tally)
      : tally_(tally),
        plan_(tally.plan),
        cells_(tally.cells),
        kept_(cells_.size(), true),
        pair_(plan_.undirected()) {}

  Imported assemble(const Job& job) {
    const std::vector<ModeSpec>& specs = plan_.spec.modes;
    describeReading();
    if (plan_.spec.minCount > 1) dropRareLabels();
    std::vector<FinalAxis> axes(specs.size());
    for (std::size_t n = 0; n < specs.size(); ++n) {
      job.throwIfStopped();
      if (tally_.axisOf[n] == n)
        axes[n] = specs[n].bin == Bin::None ? sortedLabels(n, job) : allBins(n);
      const auto& labels = axes[tally_.axisOf[n]].labels;
      Mode& mode =
          result_.modes.emplace_back(Mode{static_cast<Index>(labels->size()), nameOf(n), labels});
      mode.kind = tally_.axisOf[n] == n ? kindOfImported(mode, plan_.givenModes[n])
                                        : result_.modes[tally_.axisOf[n]].kind;
      const Plan::File& file = plan_.files[0];
      const Column& column = file.facts.columns[file.columnOf[plan_.useOfMode(n)]];
      if (mode.kind == LabelKind::Number)
        mode.unit = column.unit.empty() ? unitIn(column.name) : column.unit;
    }
    listEntries(axes, job);

    return std::move(result_);
  }

 private:
  void describeReading() {
    result_.format = plan_.files[0].facts.format;
    TableRun& run = result_.run;
    for (const Plan::File& file : plan_.files) {
      if (run.files.empty() || run.files.back() != file.stamp) run.files.push_back(file.stamp);
    }

    std::vector<std::string>& warnings = result_.warnings;
    for (const auto& notes : {tally_.notes, plan_.notes}) {
      for (const std::string& note : notes) {
        if (std::ranges::count(warnings, note) == 0) warnings.push_back(note);
      }
    }
    tally_.ledger.describe(run, warnings);
  }

  const std::string& heading(std::size_t mode) const {
    return plan_.heading(plan_.useOfMode(mode));
  }

  std::string nameOf(std::size_t mode) const {
    const ModeSpec& spec = plan_.spec.modes[mode];
    const Shaping& shaping = plan_.spec.shaping;
    if (!shaping.rowsAs.empty() && mode == (shaping.filesAs.empty() ? 0 : 1)) return shaping.rowsAs;
    return heading(mode).ends_with(suffixOf(spec)) ? heading(mode) : heading(mode) + suffixOf(spec);
  }

  /// Of two cells that mirror each other, one has the rows.
  std::uint64_t rowsOf(std::size_t cell) const {
    const std::span position = cells_.position(cell);
    return pair_ && position[(*pair_)[0]] > position[(*pair_)[1]] ? 0 : cells_.rows(cell);
  }

  Index firstIndexOf(std::size_t axis) const {
    const Axis& held = tally_.axes[axis];
    return held.origin ? static_cast<Index>(held.lowest - *held.origin) : 0;
  }

  /// The kept rows of each index from the axis's first, in all the modes that share it.
  Counts rowsByIndex(std::size_t axis) const {
    const Axis& held = tally_.axes[axis];
    Counts rows(held.origin ? held.highest - held.lowest + 1 : held.labels.size());
    const Index first = firstIndexOf(axis);
    for (std::size_t n = 0; n < tally_.axisOf.size(); ++n) {
      for (std::size_t cell = 0; tally_.axisOf[n] == axis && cell < cells_.size(); ++cell) {
        if (kept_[cell]) rows[cells_.position(cell)[n] - first] += rowsOf(cell);
      }
    }
    return rows;
  }

  /// Rareness is judged once, before any row is dropped for it.
  void dropRareLabels() {
    const std::uint64_t least = plan_.spec.minCount;
    std::vector<Counts> rows;
    rows.reserve(tally_.axes.size());
    for (std::size_t axis = 0; axis < tally_.axes.size(); ++axis) rows.push_back(rowsByIndex(axis));
    for (std::size_t n = 0; n < rows.size(); ++n) {
      if (plan_.spec.modes[n].bin != Bin::None) continue;
      const std::size_t axis = tally_.axisOf[n];
      DroppedRows rare{
          formatted("{} has a label with fewer than {} rows", heading(n), formatCount(least))};
      for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
        const Index index = cells_.position(cell)[n];
        if (!kept_[cell] || rows[axis][index] >= least) continue;
        kept_[cell] = false;
        rare.count += rowsOf(cell);
      }
      if (rare.count > 0) result_.run.dropped.push_back(std::move(rare));
    }
  }

  FinalAxis sortedLabels(std::size_t axis, const Job& job) {
    const Counts rows = rowsByIndex(axis);
    Axis& held = tally_.axes[axis];
    held.numbers = {};
    std::vector<Index> used;
    std::vector<std::string_view> texts;
    for (Index k = 0; k < rows.size(); ++k) {
      if (rows[k] == 0 && plan_.spec.minCount > 1) continue;
      used.push_back(k);
      texts.emplace_back(held.labels[k]);
    }
    LabelOrder order = orderLabels(texts, job);
    // Headings such as Jan, Feb, Mar have an order of their own.
    const auto isFigure = [](std::string_view text) {
      return plainNumber(text) || (isDigit(text[0]) && timeReadings(text).possible != 0);
    };
    if (plan_.spec.shaping.columnsAs.size() == 1 && axis + 1 == tally_.axes.size() &&
        !std::ranges::all_of(texts, isFigure))
      std::ranges::sort(order.sorted);
    if (order.twinCount > 0) {
      result_.warnings.push_back(formatted(
          "In {}, {} and {} are kept apart, as typed{}.", heading(axis),
          io::excerpt(texts[order.twins.first]), io::excerpt(texts[order.twins.second]),
          order.twinCount == 1 ? ""
                               : ", as are " + formatCount(order.twinCount - 1) + " more such"));
    }
    auto labels = std::make_shared<Texts>();
    labels->reserve(used.size());
    std::vector<Index> finalOf(rows.size());
    for (const Index position : order.sorted) {
      finalOf[used[position]] = static_cast<Index>(labels->size());
      labels->push_back(std::move(held.labels[used[position]]));
    }
    held.labels = {};
    return {0, std::move(finalOf), std::move(labels)};
  }

  FinalAxis allBins(std::size_t axis) {
    const ModeSpec& spec = plan_.spec.modes[axis];
    const Counts rows = rowsByIndex(axis);
    const auto filled = [](std::uint64_t count) { return count > 0; };
    const BinNumber lowest = tally_.axes[axis].lowest;
    const auto [from, to] = cycleOf(spec.bin).value_or(
        std::pair(lowest + (std::ranges::find_if(rows, filled) - rows.begin()),
                  lowest + (rows.rend() - std::find_if(rows.rbegin(), rows.rend(), filled)) - 1));
    auto labels = std::make_shared<Texts>();
    for (BinNumber bin = from; bin <= to; ++bin) labels->push_back(labelOf(spec, bin));
    const auto used = std::ranges::count_if(rows, filled);
    if (labels->size() > 10'000 && 100 * used < std::ssize(*labels)) {
      result_.warnings.push_back(formatted(
          "{} runs from {} to {}, and only {} of its {} bins hold a row. Is a value far out?",
          nameOf(axis), labels->front(), labels->back(), formatCount(used),
          formatCount(labels->size())));
    }
    if (spec.bin == Bin::HourOfDay && tally_.axes[axis].highest == 0 && used == 1 &&
        tally_.ledger.rows() > 1)
      result_.warnings.push_back("Every row is in hour 0. Does " + heading(axis) +
                                 " hold dates alone?");
    std::vector<Index> finalOf(rows.size());
    for (BinNumber k = 0; k < std::ssize(rows); ++k)
      finalOf[k] = static_cast<Index>(lowest + k - from);
    return {firstIndexOf(axis), std::move(finalOf), std::move(labels)};
  }

  void listEntries(const std::vector<FinalAxis>& axes, const Job& job) {
    Coordinates& entries = result_.entries = Coordinates(axes.size());
    for (Buffer<Index>& indices : entries.indices) indices.reserve(cells_.size());
    entries.values.reserve(cells_.size());
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      if (cell % (1 << 16) == 0) job.throwIfStopped();
      if (!kept_[cell]) continue;
      result_.merged += std::max<std::uint64_t>(rowsOf(cell), 1) - 1;
      for (std::size_t n = 0; n < axes.size(); ++n) {
        const FinalAxis& axis = axes[tally_.axisOf[n]];
        entries.indices[n].push_back(axis.finalOf[cells_.position(cell)[n] - axis.first]);
      }
      if (std::isinf(entries.values.emplace_back(cells_.value(cell))))
        throw Error("The values of a cell add up to more than the largest number, 1.8e308.");
    }
  }

  Tally& tally_;
  const Plan& plan_;
  const CellTable& cells_;
  std::vector<bool> kept_;
  std::optional<std::array<std::size_t, 2>> pair_;
  Imported result_;
};

}  // namespace

std::string sentenceFor(const DroppedRows& dropped) {
  return formatted("{} dropped because {}{}.", formatCount(dropped.count, "row was", "rows were"),
                   dropped.reason, dropped.example.empty() ? "" : " (" + dropped.example + ")");
}

Imported assemble(Tally& tally, const Job& job) {
  tally.cells.close();
  return Assembler(tally).assemble(job);
}

}  // namespace fibra::table
