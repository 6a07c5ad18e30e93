#include "fibra/table/coding.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/list_text.hpp"
#include "fibra/table/cell_text.hpp"
#include "fibra/table/dictionary.hpp"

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
    if (file_.facts.delimiter != 0) {
      dropRowsOf([](std::size_t /*column*/, std::string_view cell) { return cell.empty(); });
      coded_.headers = dropRowsOf([&](std::size_t column, std::string_view cell) {
        const std::string& name = file_.facts.columns[column].name;
        return cell == name || (cell.empty() && name.starts_with("column "));
      });
    }
    try {
      for (const RowFilter& filter : plan_.filters) applyFilter(filter);
      for (const ModeSpec& mode : plan_.spec.modes) codeMode(mode);
      if (!plan_.spec.value.empty()) readValues();
    } catch (const BadCell& fault) {
      coded_.problem = {fault, use_, row_};
    }
    return std::move(coded_);
  }

 private:
  /// Drops the rows whose cells all match, and counts them. Seldom is more than one column read.
  template <class Matches>
  std::size_t dropRowsOf(Matches matches) {
    std::vector<std::uint32_t> suspects = coded_.kept;
    const std::size_t columns = file_.facts.columns.size();
    for (std::size_t k = 0; k < columns && !suspects.empty(); ++k) {
      const std::size_t column = (file_.columnOf[0] + k) % columns;
      load(column);
      std::erase_if(suspects,
                    [&](std::uint32_t row) { return !matches(column, cleaned(cells_[row])); });
    }
    if (suspects.empty()) return 0;
    return std::erase_if(
        coded_.kept, [&](std::uint32_t row) { return std::ranges::binary_search(suspects, row); });
  }

  void load(std::size_t column) {
    if (std::exchange(loaded_, column) != column) batch_.read(column, cells_);
  }

  /// Takes the next use. `fateOf(cell, reader)` judges each row that is still kept.
  template <class FateOf>
  void sift(FateOf fateOf) {
    load(file_.columnOf[use_]);
    CellReader reader(file_.conventions[use_], plan_.zone);
    std::size_t count = 0;
    for (const std::uint32_t row : coded_.kept) {
      row_ = row;
      const std::string_view cell = cleaned(cells_[row]);
      if (const Fate fate = fateOf(cell, reader); fate == Fate::Kept) {
        coded_.kept[count++] = row;
      } else {
        noteDrop(fate, cell);
      }
    }
    coded_.kept.resize(count);
    ++use_;
  }

  void noteDrop(Fate fate, std::string_view cell) {
    const auto known = std::ranges::find_if(coded_.drops, [&](const CodedBatch::Drop& drop) {
      return drop.use == use_ && drop.fate == fate;
    });
    if (known != coded_.drops.end()) {
      ++known->count;
    } else {
      coded_.drops.push_back({use_, fate, 1, row_, std::string(cell)});
    }
  }

  void applyFilter(const RowFilter& filter) {
    Dictionary distinct;
    std::vector<Fate> fates;
    sift([&](std::string_view cell, CellReader& reader) {
      const Index number = distinct.numberOf(cell);
      if (number == fates.size()) fates.push_back(filter.judge(cell, reader));
      return fates[number];
    });
  }

  void codeMode(const ModeSpec& mode) {
    Dictionary distinct;
    std::vector<Fate> fates;
    std::vector<CodedBatch::Key>& keys = coded_.keys.emplace_back();
    std::vector<Index>& keyOf = coded_.keyOf.emplace_back(batch_.rows());
    sift([&](std::string_view cell, CellReader& reader) {
      const Index number = keyOf[row_] = distinct.numberOf(cell);
      if (number == fates.size()) {
        keys.push_back({.firstRow = row_});
        fates.push_back(mode.bin == Bin::None ? readLabel(cell, keys.back().label)
                                              : readBin(cell, mode, reader, keys.back().bin));
      }
      return fates[number];
    });
  }

  Fate readLabel(std::string_view cell, std::string& label) {
    if (cell.size() > kLongestLabel)
      throw BadCell("a label can be at most 4,096 bytes long.", BadCell::Kind::Invalid);
    const std::string_view text = file_.facts.delimiter != 0 ? withoutFormulaGuard(cell) : cell;
    coded_.guarded = coded_.guarded || text.size() != cell.size();
    label = CellReader::text(text);
    return label.empty() ? Fate::Missing : Fate::Kept;
  }

  static Fate unread(std::string_view cell) {
    return isMissing(cell) ? Fate::Missing : Fate::Unreadable;
  }

  static Fate readBin(std::string_view cell, const ModeSpec& mode, CellReader& reader,
                      BinNumber& bin) {
    if (binsTimes(mode.bin)) {
      const std::optional time = reader.time(cell);
      if (!time || (!time->hasDate && mode.bin != Bin::HourOfDay)) return unread(cell);
      bin = binOfTime(mode.bin, time->seconds);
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
    sift([&](std::string_view cell, CellReader& reader) {
      if (counting) return isMissing(cell) ? Fate::Missing : Fate::Kept;
      const std::optional number = reader.number(cell);
      coded_.values[row_] = number.value_or(0);
      return number ? Fate::Kept : unread(cell);
    });
  }

  Batch& batch_;
  const Plan& plan_;
  const Plan::File& file_;
  CodedBatch coded_;
  Cells cells_;
  std::size_t loaded_ = SIZE_MAX;
  std::size_t use_ = 0;
  std::size_t row_ = 0;
};

}  // namespace

CodedBatch codeBatch(Batch& batch, const Plan& plan, const Plan::File& file) {
  batch.parse();
  return Coder(batch, plan, file).code();
}

}  // namespace fibra::table
