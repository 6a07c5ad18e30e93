#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/attributes/attributes.hpp"
#include "fibra/table/attributes/label_cells.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/dictionary.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/sources/parts.hpp"
#include "fibra/table/sources/source.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::table {
namespace {

/// Finds the label that a cell names, also as a spreadsheet writes it again: 7.0, or 31/01/2013.
class LabelFinder {
 public:
  explicit LabelFinder(const Mode& mode) {
    for (Index i = 0; i < mode.length; ++i) {
      const std::string& label =
          mode.labels ? (*mode.labels)[i] : copies_.emplace_back(mode.label(i));
      if (known_.numberOf(label) == labels_.size()) labels_.push_back(i);
    }
    if (mode.length > 0 && mode.label(0).find('-') == 4) {
      for (Index i = 0; i < mode.length; ++i) {
        if (const std::optional time = timeOf(mode.label(i), kAllWays)) times_.emplace(*time, i);
      }
    }
  }

  /// Dates are read in the ways that all these cells allow.
  void learnFrom(const Cells& cells) {
    dateOrders_ = kAllWays;
    for (std::size_t row = 0; !times_.empty() && row < cells.size(); ++row) {
      const TimeReadings read = timeReadings(cleaned(cells[row]));
      if (read.matter == Matter::DateOrder && read.possible != 0) dateOrders_ &= read.possible;
    }
  }

  /// `kNoIndex` if there is none.
  Index find(std::string_view cell) {
    cell = cleaned(cell);
    if (const Index label = lookUp(cell); label != kNoIndex) return label;
    const std::string_view text = withoutFormulaGuard(cell);
    if (const Index label = lookUp(inWholeDigits(text).value_or(composed(text).value_or("")));
        label != kNoIndex)
      return label;
    const std::optional time = times_.empty() ? std::nullopt : timeOf(text, dateOrders_);
    return time && times_.contains(*time) ? times_.at(*time) : kNoIndex;
  }

  void prefetch(std::span<const std::string_view> cells) const { known_.prefetch(cells); }

 private:
  static std::optional<double> timeOf(std::string_view text, Ways ways) {
    const TimeReadings read = timeReadings(text);
    const std::optional way = read.agreedWay(read.possible & ways);
    return way && read.hasDate ? std::optional(read.values[*way]) : std::nullopt;
  }

  Index lookUp(std::string_view text) {
    const Index number = known_.numberOf(text);
    if (number == labels_.size()) {
      known_.moveLastTo(copies_.emplace_back(text));
      labels_.push_back(kNoIndex);
    }
    return labels_[number];
  }

  Dictionary known_;
  std::vector<Index> labels_;  ///< By number in the dictionary.
  std::deque<std::string> copies_;
  std::map<double, Index> times_;
  Ways dateOrders_ = kAllWays;
};

/// The column with the most distinct labels among its first rows, or that is named as the mode.
std::size_t likeliestKey(const Source& source, Batch& batch, LabelFinder& finder,
                         const Mode& mode) {
  constexpr std::size_t kRowsTried = 2000;
  const std::vector<Column>& columns = source.facts().columns;
  std::vector<std::size_t> merits;
  Cells cells;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    batch.read(c, cells);
    cells.resize(std::min(cells.size(), kRowsTried));
    finder.learnFrom(cells);
    std::set<Index> labels{kNoIndex};
    for (const std::string_view cell : cells) labels.insert(finder.find(cell));
    const bool named = lowerCase(columns[c].name) == lowerCase(mode.name);
    merits.push_back(named && labels.size() > 1 ? SIZE_MAX : 2 * labels.size() + (named ? 1 : 0));
  }
  return std::ranges::max_element(merits) - merits.begin();
}

class Join {
 public:
  Join(const Mode& mode, std::span<const std::string> columns)
      : mode_(mode), named_(columns), finder_(mode), hasRow_(mode.length) {}

  void read(Source& source, const std::string& key, const Job& job) {
    std::vector<std::size_t> all(source.facts().columns.size());
    std::iota(all.begin(), all.end(), 0);
    while (const std::unique_ptr<Batch> batch = source.next(all)) {
      job.throwIfStopped();
      job.report({"Reading the table", source.fractionRead()});
      batch->parse(0);
      if (batch->misfits() > 0)
        throw Error(formatted("{}, {}: {}", source.facts().path.string(),
                              batch->firstMisfit().place, batch->firstMisfit().fault));
      if (columns_.empty())
        chooseColumns(
            source, key.empty() ? likeliestKey(source, *batch, finder_, mode_) : source.find(key));
      add(*batch);
    }
  }

  FoundAttributes finish(const Source::Facts& facts, std::size_t order, std::size_t mode) const {
    FoundAttributes found{
        ModeAttributes(order), {}, columns_.empty() ? "" : facts.columns[key_].name};
    const auto lacking = static_cast<std::size_t>(std::ranges::count(hasRow_, false));
    const auto example = [&] {
      return io::excerpt(mode_.label(std::ranges::find(hasRow_, false) - hasRow_.begin()));
    };
    if (columns_.empty() || mode_.length == 0)
      throw Error(facts.path.string() + " has no rows of data.");
    if (lacking == mode_.length)
      throw Error(formatted(
          "No row of {} names a label of {}: \"{}\" has {}, and the mode has {}. Choose the right "
          "mode, or the key column.",
          facts.path.filename().string(), mode_.title(mode), found.key, firstStray_, example()));
    if (lacking > 0)
      found.warnings.push_back(formatted("The table has no row for {} of {}, such as {}.",
                                         formatCount(lacking, "label", "labels"), mode_.title(mode),
                                         example()));
    if (strays_ > 0)
      found.warnings.push_back(formatted(
          "In {} of the table, \"{}\" is no label of {}, such as {}.",
          formatCount(strays_, "row", "rows"), found.key, mode_.title(mode), firstStray_));
    std::vector<std::vector<std::string>> warnings(gathered_.size());
    found.attributes[mode].resize(gathered_.size());
    parallelFor(gathered_.size(), [&](std::size_t k) {
      found.attributes[mode][k] = std::make_shared<const Attribute>(
          gathered_[k].finish(mode_, facts.delimiter == ';', warnings[k]));
    });
    for (const auto& each : warnings)
      found.warnings.insert(found.warnings.end(), each.begin(), each.end());
    return found;
  }

 private:
  void chooseColumns(const Source& source, std::size_t key) {
    constexpr std::uint64_t kMostCells = 200'000'000;
    key_ = key;
    for (const std::string& name : named_) columns_.push_back(source.find(name));
    for (std::size_t c = 0; named_.empty() && c < source.facts().columns.size(); ++c) {
      if (c != key) columns_.push_back(c);
    }
    if (columns_.empty())
      throw Error(source.facts().path.string() + " has no column beside its key.");
    if (columns_.size() * mode_.length > kMostCells)
      throw Error(formatted(
          "{} columns for {} labels are over {} cells, the limit. Name fewer columns.",
          formatCount(columns_.size()), formatCount(mode_.length), formatCount(kMostCells)));
    for (const std::size_t c : columns_)
      gathered_.emplace_back(source.facts().columns[c].name, mode_.length);
  }

  void add(Batch& batch) {
    constexpr std::size_t kAhead = 16;
    Cells keys;
    batch.read(key_, keys);
    finder_.learnFrom(keys);
    std::vector<Index> labels(keys.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (row % kAhead == 0)
        finder_.prefetch(std::span(keys).subspan(row, std::min(kAhead, keys.size() - row)));
      labels[row] = finder_.find(keys[row]);
      if (labels[row] != kNoIndex) {
        hasRow_[labels[row]] = true;
      } else if (!cleaned(keys[row]).empty()) {
        if (strays_++ == 0) firstStray_ = io::excerpt(keys[row]);
      }
    }
    std::vector<Cells> cells(columns_.size());
    for (std::size_t k = 0; k < cells.size(); ++k) batch.read(columns_[k], cells[k]);
    parallelFor(cells.size(), [&](std::size_t k) {
      for (std::size_t row = 0; row < labels.size(); ++row) {
        if (labels[row] != kNoIndex) gathered_[k].add(labels[row], cells[k][row]);
      }
    });
  }

  const Mode& mode_;
  std::span<const std::string> named_;
  LabelFinder finder_;
  std::size_t key_ = 0;
  std::vector<std::size_t> columns_;
  std::vector<LabelCells> gathered_;
  std::vector<bool> hasRow_;
  std::uint64_t strays_ = 0;
  std::string firstStray_ = "nothing";
};

}  // namespace

FoundAttributes joinTable(const Spec& table, const Modes& modes, std::size_t mode,
                          const std::string& key, std::span<const std::string> columns,
                          const Job& job) {
  std::vector<std::string> notes;
  const std::vector<Part> parts = partsOf(table, notes);
  if (parts.size() > 1) throw Error("Attributes come from one table at a time.");
  const std::unique_ptr<Source> source = openSource(parts[0], table);
  Join join(modes[mode], columns);
  join.read(*source, key, job);
  return join.finish(source->facts(), modes.size(), mode);
}

}  // namespace fibra::table
