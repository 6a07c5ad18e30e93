#include "fibra/table/cells/coding.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/dictionary.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kLongestLabel = 4096;

class Coder {
 public:
  Coder(Batch& batch, const Plan& plan, const Plan::File& file)
      : batch_(batch), plan_(plan), file_(file) {}

  CodedBatch code() {
    coded_.kept.resize(batch_.rows());
    std::iota(coded_.kept.begin(), coded_.kept.end(), 0);
    if (file_.facts.delimiter != 0 && ownColumns() > 0) {
      dropRowsOf([](std::size_t /*column*/, std::string_view cell) { return cell.empty(); });
      coded_.headers = dropRowsOf([&](std::size_t column, std::string_view cell) {
        const std::string& name = file_.facts.columns[column].name;
        return cell == name || (cell.empty() && name.starts_with("column "));
      });
    }
    try {
      for (const RowFilter& filter : plan_.filters) applyFilter(filter);
      if (plan_.spec.totals != Totals::Keep) setTotalsAside();
      dropUnjudged();
      for (const ModeSpec& mode : plan_.spec.modes) codeMode(mode);
      if (!plan_.spec.value.empty()) readValues();
    } catch (const BadCell& fault) {
      coded_.problem = {fault, use_, row_};
    } catch (const NeedsChoice& question) {
      coded_.problem = {question, use_, row_};
    }
    return std::move(coded_);
  }

 private:
  std::size_t ownColumns() const { return file_.facts.columns.size() - file_.facts.madeColumns; }

  /// Drops the rows whose cells all match, and counts them. Seldom is more than one column read.
  template <class Matches>
  std::size_t dropRowsOf(Matches matches) {
    std::vector<std::uint32_t> suspects = coded_.kept;
    const std::size_t columns = ownColumns();
    for (std::size_t k = 0; k < columns && !suspects.empty(); ++k) {
      const std::size_t column = (file_.columnOf[0] + k) % columns;
      const Cells& cells = load(column);
      std::erase_if(suspects, [&](std::uint32_t row) { return !matches(column, cells[row]); });
    }
    if (suspects.empty()) return 0;
    return std::erase_if(
        coded_.kept, [&](std::uint32_t row) { return std::ranges::binary_search(suspects, row); });
  }

  /// A column's cells, cleaned.
  const Cells& load(std::size_t column) {
    const auto [place, isNew] = columns_.try_emplace(column);
    Cells& cells = place->second;
    if (isNew) {
      batch_.read(column, cells);
      std::ranges::transform(cells, cells.begin(), cleaned);
    }
    return cells;
  }

  /// Takes the next use. `fateOf(cell, reader)` judges each row that is still kept.
  template <class FateOf>
  void sift(FateOf fateOf) {
    const Cells& cells = load(file_.columnOf[use_]);
    CellReader reader(file_.conventions[use_], plan_.clock);
    std::size_t count = 0;
    for (const std::uint32_t row : coded_.kept) {
      row_ = row;
      const std::string_view cell = cells[row];
      if (const Fate fate = fateOf(cell, reader); fate == Fate::Kept) {
        coded_.kept[count++] = row;
      } else {
        noteDrop(use_, fate, row);
      }
    }
    coded_.kept.resize(count);
    coded_.times.push_back(reader.seen());
    ++use_;
  }

  void noteDrop(std::size_t use, Fate fate, std::size_t row) {
    const auto known = std::ranges::find_if(coded_.drops, [&](const CodedBatch::Drop& drop) {
      return drop.use == use && drop.fate == fate;
    });
    if (known != coded_.drops.end()) {
      ++known->count;
    } else {
      coded_.drops.push_back({use, fate, 1, row, std::string(load(file_.columnOf[use])[row])});
    }
  }

  void applyFilter(const RowFilter& filter) {
    Dictionary distinct;
    std::vector<Fate> fates;
    sift([&](std::string_view cell, CellReader& reader) {
      const Index number = distinct.numberOf(cell);
      if (number == fates.size()) fates.push_back(filter.judge(cell, reader));
      if (fates[number] != Fate::Unreadable) return fates[number];
      unjudged_.try_emplace(row_, use_);
      return Fate::Kept;
    });
  }

  /// A cell that one filter cannot read is no fault if another excludes its row.
  void dropUnjudged() {
    if (unjudged_.empty()) return;
    std::erase_if(coded_.kept, [&](std::uint32_t row) {
      const auto found = unjudged_.find(row);
      if (found != unjudged_.end()) noteDrop(found->second, Fate::Unreadable, row);
      return found != unjudged_.end();
    });
  }

  /// Those of the modes, and a text file's first, where people write "Total".
  std::vector<const Cells*> labelColumns() {
    std::set<std::size_t> columns;
    if (file_.facts.delimiter != 0 && ownColumns() > 0) columns.insert(0);
    for (std::size_t n = 0; n < plan_.spec.modes.size(); ++n)
      columns.insert(file_.columnOf[plan_.useOfMode(n)]);
    std::vector<const Cells*> cells;
    cells.reserve(columns.size());
    for (const std::size_t column : columns) cells.push_back(&load(column));
    return cells;
  }

  /// The last row may say "Total" in any column, or say nothing.
  void markLastRow(const std::vector<const Cells*>& labels) {
    const std::size_t row = coded_.kept.back();
    Cells cells;
    for (std::size_t column = 0; column < file_.facts.columns.size() && marks_[row] == 0;
         ++column) {
      batch_.read(column, cells);
      if (totalMarkOf(cleaned(cells[row])) >= TotalMark::Total) marks_[row] = kMarkedElsewhere;
    }
    const auto isBlank = [&](const Cells* column) { return (*column)[row].empty(); };
    if (marks_[row] == 0 && std::ranges::all_of(labels, isBlank)) marks_[row] = kUnlabelled;
  }

  void setTotalsAside() {
    const std::vector<const Cells*> columns = labelColumns();
    const bool valued = !plan_.spec.value.empty();
    marks_.resize(batch_.rows());
    for (const Cells* cells : columns) {
      for (const std::uint32_t row : coded_.kept)
        marks_[row] = marks_[row] << 2 | static_cast<TotalMarks>(totalMarkOf((*cells)[row]));
    }
    if (valued && batch_.endsText() && !coded_.kept.empty()) markLastRow(columns);
    CellReader reader(file_.conventions.back(), plan_.clock);
    const std::size_t next = std::exchange(use_, plan_.uses() - 1);
    std::erase_if(coded_.kept, [&](std::uint32_t row) {
      const TotalMarks marks = marks_[row];
      if (marks == 0 || (!isOutspoken(marks) && !file_.totals.contains(marks))) return false;
      row_ = row;
      if (coded_.totals++ == 0) coded_.firstTotal = row;
      const std::string_view cell = valued ? load(file_.columnOf[use_])[row] : "";
      if (valued && isMissing(cell)) return true;
      TotalSums::Group& group = coded_.sums.groups[marks];
      group.add({1, reader.number(cell).value_or(0)});
      if (group.rows == 1) {
        const auto isMarked = [&](const Cells* cells) {
          return totalMarkOf((*cells)[row]) >= TotalMark::Total;
        };
        if (const auto column = std::ranges::find_if(columns, isMarked); column != columns.end())
          group.place = formatted("{}: {}", batch_.place(row), io::excerpt((**column)[row]));
      }
      return true;
    });
    use_ = next;
  }

  void codeMode(const ModeSpec& mode) {
    Dictionary distinct;
    std::vector<Fate> fates;
    respelled_.clear();
    const bool isBinned = plan_.heading(use_).ends_with(suffixOf(mode));
    std::vector<CodedBatch::Key>& keys = coded_.keys.emplace_back();
    std::vector<Index>& keyOf = coded_.keyOf.emplace_back(batch_.rows());
    sift([&](std::string_view cell, CellReader& reader) {
      const Index number = keyOf[row_] = distinct.numberOf(cell);
      if (number == fates.size()) {
        keys.push_back({.firstRow = row_});
        fates.push_back(mode.bin == Bin::None
                            ? readLabel(cell, keys.back().label)
                            : readBin(cell, mode, isBinned, reader, keys.back().bin));
      }
      return fates[number];
    });
  }

  Fate readLabel(std::string_view cell, std::string& label) {
    if (cell.size() > kLongestLabel)
      throw BadCell("a label can be at most 4,096 bytes long.", BadCell::Kind::Invalid);
    const std::string_view text = file_.facts.guardsFormulas ? withoutFormulaGuard(cell) : cell;
    coded_.guarded = coded_.guarded || text.size() != cell.size();
    const bool typed = file_.facts.columns[file_.columnOf[use_]].type != ColumnType::Text;
    if (text.empty() || (typed && text == "nan")) {
      label = kBlankLabel;
    } else if (auto whole =
                   plan_.spec.labels == Labels::Typed ? std::nullopt : inWholeDigits(text)) {
      label = std::move(*whole);
      checkIsNoCode(text, label);
    } else {
      label = CellReader::text(text);
    }
    return Fate::Kept;
  }

  /// No program writes both 250.0 and 250.00 for one number, but a list of diagnoses has both.
  void checkIsNoCode(std::string_view text, const std::string& label) {
    if (plan_.spec.labels || !text.starts_with(label + '.') || text.back() != '0') return;
    const std::string_view other = respelled_.try_emplace(label, text).first->second;
    if (other == text) return;
    throw NeedsChoice(formatted("{} and {} may be one number or two codes. Say which.",
                                io::excerpt(other), io::excerpt(text)),
                      "labels");
  }

  static Fate unread(std::string_view cell) {
    return isMissing(cell) ? Fate::Missing : Fate::Unreadable;
  }

  /// `isBinned`: the column holds such bins' labels.
  static Fate readBin(std::string_view cell, const ModeSpec& mode, bool isBinned,
                      CellReader& reader, BinNumber& bin) {
    if (binsTimes(mode.bin)) {
      if (const std::optional own = isBinned ? binOfLabel(mode, cell) : std::nullopt) {
        bin = *own;
        return Fate::Kept;
      }
      const std::optional time = reader.time(cell);
      if (!time || (!time->hasDate && mode.bin != Bin::HourOfDay)) return unread(cell);
      bin = binOfTime(mode.bin, time->seconds, mode.width);
      if (time->latest != time->seconds && bin != binOfTime(mode.bin, time->latest, mode.width))
        throw zoneQuestion(cell);
      return Fate::Kept;
    }
    const std::optional number = reader.number(withoutFormulaGuard(cell));
    if (!number) return unread(cell);
    const std::optional found = binOfNumber(mode, *number);
    bin = found.value_or(0);
    return found ? Fate::Kept : Fate::Excluded;
  }

  void readValues() {
    const Aggregate aggregate = plan_.spec.aggregate;
    const bool counting = aggregate == Aggregate::Count || aggregate == Aggregate::Presence;
    if (!counting) coded_.values.resize(batch_.rows());
    TotalSums::Group unmarked;
    sift([&](std::string_view cell, CellReader& reader) {
      if (counting) return isMissing(cell) ? Fate::Missing : Fate::Kept;
      const std::optional number = reader.number(cell);
      if (!number && plan_.listsCells() && isMissing(cell))
        coded_.gaps.push_back(static_cast<std::uint32_t>(row_));
      if (!number) return unread(cell);
      coded_.values[row_] = *number;
      std::optional<std::size_t>& first = cell.back() == '%' ? coded_.percentRow : coded_.plainRow;
      if (!first && (cell.back() == '%' || std::abs(*number) > 1)) first = row_;
      TotalSums::Group& group =
          marks_.empty() || marks_[row_] == 0 ? unmarked : coded_.sums.groups[marks_[row_]];
      ++group.rows;
      group.sum += *number;
      group.magnitude += std::abs(*number);
      return Fate::Kept;
    });
    coded_.sums.groups[0] = unmarked;
  }

  Batch& batch_;
  const Plan& plan_;
  const Plan::File& file_;
  CodedBatch coded_;
  std::map<std::size_t, Cells> columns_;
  std::map<std::size_t, std::size_t> unjudged_;  ///< By row, the filter that could not read it.
  std::vector<TotalMarks> marks_;                ///< By row.
  std::unordered_map<std::string, std::string_view> respelled_;  ///< By label, its first cell.
  std::size_t use_ = 0;
  std::size_t row_ = 0;
};

}  // namespace

CodedBatch codeBatch(Batch& batch, const Plan& plan, const Plan::File& file) {
  batch.parse(file.wanted.back() + 1);
  return Coder(batch, plan, file).code();
}

}  // namespace fibra::table
