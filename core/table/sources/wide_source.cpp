#include <algorithm>
#include <deque>
#include <numeric>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/sources/headings.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kMostMeltedCells = 1 << 18;

/// A batch of the wide table, with all its columns read.
struct WideRows {
  std::unique_ptr<Batch> batch;
  std::vector<Cells> columns{};
  std::vector<std::size_t> kept{};  ///< Those that are not blank, and do not repeat the header.
  std::deque<std::string> made{};   ///< Texts that the file does not hold so.
};

class WideSource final : public Source {
 public:
  WideSource(std::unique_ptr<Source> wide, const Spec& spec) : wide_(std::move(wide)) {
    facts_ = wide_->facts();
    own_ = facts_.columns.size() - facts_.madeColumns;
    all_.resize(facts_.columns.size());
    std::iota(all_.begin(), all_.end(), 0);
    std::vector<bool> used(all_.size());
    for (const std::string& name : columnsUsed(spec)) {
      if (const std::optional column = wide_->lookUp(name)) used[*column] = true;
    }
    rows_ = take();
    for (std::size_t c = 0; rows_ && c < own_; ++c) {
      if (used[c] && haveDecimalCommas(rows_->columns[c])) commas_.push_back(c);
    }
    if (rows_) respell(*rows_);
    for (const std::string& name : spec.shaping.except) used[wide_->find(name)] = true;
    chooseValues(used);
    nameColumns(spec.shaping);
  }

  std::unique_ptr<Batch> next(std::span<const std::size_t> /*wanted*/) override {
    if (!rows_) return nullptr;
    const std::size_t count =
        std::min(rows_->kept.size() - first_, kMostMeltedCells / values_.size() + 1);
    auto batch = std::make_unique<Rows>(*this, rows_, first_, count);
    first_ += count;
    if (first_ == rows_->kept.size()) {
      rows_ = take();
      first_ = 0;
    }
    return batch;
  }
  double fractionRead() const override { return wide_->fractionRead(); }

 private:
  /// Its row r · V + v is value v of wide row r, if there are V.
  struct Rows final : Batch {
    Rows(const WideSource& of, std::shared_ptr<const WideRows> rows, std::size_t first,
         std::size_t count)
        : source(of),
          wide(std::move(rows)),
          kept(std::span(wide->kept).subspan(first, count)),
          leads(first == 0) {}

    std::size_t rows() const override { return kept.size() * source.values_.size(); }
    void read(std::size_t column, Cells& cells) override {
      const std::size_t held = wide->columns.size();
      cells.clear();
      for (const std::size_t row : kept) {
        if (column < held) {
          cells.insert(cells.end(), source.values_.size(), wide->columns[column][row]);
        } else if (column - held < source.labels_.size()) {
          cells.insert(cells.end(), source.labels_[column - held].begin(),
                       source.labels_[column - held].end());
        } else {
          for (const std::size_t value : source.values_) cells.push_back(wide->columns[value][row]);
        }
      }
    }
    std::string place(std::size_t row) const override {
      const std::size_t count = source.values_.size();
      return formatted("{}, under {}", wide->batch->place(kept[row / count]),
                       source.facts_.columns[source.values_[row % count]].name);
    }
    std::size_t misfits() const override { return leads ? wide->batch->misfits() : 0; }
    FirstMisfit firstMisfit() const override { return wide->batch->firstMisfit(); }

    const WideSource& source;
    std::shared_ptr<const WideRows> wide;
    std::span<const std::size_t> kept;
    bool leads;
  };

  /// With the rows' numbers as one more column.
  std::shared_ptr<WideRows> take() {
    auto rows = std::make_shared<WideRows>(WideRows{wide_->next(all_)});
    if (!rows->batch) return nullptr;
    rows->batch->parse(own_);
    rows->columns.resize(all_.size() + 1, Cells(rows->batch->rows()));
    for (const std::size_t c : all_) {
      rows->batch->read(c, rows->columns[c]);
      std::ranges::transform(rows->columns[c], rows->columns[c].begin(), cleaned);
    }
    const std::span own = std::span(all_).first(own_);
    for (std::size_t row = 0; row < rows->batch->rows(); ++row) {
      const auto isBlank = [&](std::size_t c) { return rows->columns[c][row].empty(); };
      const auto isHeading = [&](std::size_t c) {
        const std::string& name = facts_.columns[c].name;
        return rows->columns[c][row] == name || (isBlank(c) && name.starts_with("column "));
      };
      if (std::ranges::all_of(own, isBlank) || std::ranges::all_of(own, isHeading)) continue;
      rows->kept.push_back(row);
      rows->columns.back()[row] = rows->made.emplace_back(std::to_string(++count_));
    }
    respell(*rows);
    return rows;
  }

  void respell(WideRows& rows) const {
    for (const std::size_t c : commas_) {
      for (std::string_view& cell : rows.columns[c]) {
        std::string& pointed = rows.made.emplace_back(cell);
        std::ranges::replace(pointed, ',', '.');
        cell = pointed;
      }
    }
  }

  /// A column without a number in the first rows is left out, if it has text there or no heading.
  void chooseValues(const std::vector<bool>& used) {
    std::vector<std::string> texts;
    for (std::size_t c = 0; c < own_; ++c) {
      if (used[c]) continue;
      const std::span<const std::string_view> cells =
          rows_ ? rows_->columns[c] : std::span<const std::string_view>();
      const bool numbers = std::ranges::any_of(
          cells, [](std::string_view cell) { return numberReadings(cell).possible != 0; });
      const bool blank = std::ranges::all_of(cells, isMissing);
      if (numbers || (blank && !facts_.columns[c].name.starts_with("column "))) {
        values_.push_back(c);
      } else if (!blank) {
        texts.push_back(facts_.columns[c].name);
      }
    }
    if (values_.empty())
      throw Error(facts_.path.string() +
                  " has no further column of numbers, of which to make a mode.");
    if (texts.empty()) return;
    facts_.notes.push_back(formatted(
        "{}{} left out, for holding text and no number.", texts[0],
        texts.size() == 1 ? " was" : formatted(" and {} more columns were", texts.size() - 1)));
  }

  void nameColumns(const Shaping& shaping) {
    std::vector<std::string> headings;
    for (const std::size_t c : values_) {
      const std::string& name = facts_.columns[c].name;
      headings.push_back(name == formatted("column {}", c + 1) ? std::to_string(headings.size() + 1)
                                                               : name);
    }
    try {
      labels_ = labelsOfHeadings(std::move(headings), shaping, facts_.notes);
    } catch (const Error& error) {
      throw Error(formatted("{}: {}", facts_.path.string(), error.what()));
    }
    const ColumnType type = facts_.columns[values_[0]].type;
    facts_.columns.push_back({std::string(kRowNumber)});
    for (const ModeSpec& mode : shaping.columnsAs) facts_.columns.push_back({mode.column});
    facts_.columns.push_back({"value", type});
    facts_.madeColumns = facts_.columns.size();
  }

  std::unique_ptr<Source> wide_;
  std::size_t own_ = 0;  ///< The columns that are in the file.
  std::vector<std::size_t> all_;
  std::vector<std::size_t> values_;
  std::vector<std::size_t> commas_;  ///< Those whose labels have decimal commas.
  std::vector<std::vector<std::string>> labels_;
  std::shared_ptr<WideRows> rows_;
  std::size_t first_ = 0;  ///< Among its kept ones, of the next batch.
  std::uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Source> melted(std::unique_ptr<Source> wide, const Spec& spec) {
  return std::make_unique<WideSource>(std::move(wide), spec);
}

}  // namespace fibra::table
