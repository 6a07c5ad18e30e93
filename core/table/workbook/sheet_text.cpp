#include "fibra/table/workbook/sheet_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/workbook/book.hpp"

namespace fibra::table {
namespace {

/// The first rows set the table's width, up to so many bytes of their cells.
constexpr std::size_t kFirstBytes = 1 << 19;
constexpr std::uint64_t kMostSheetCells = 1'000'000'000;

/// From 0. Either part may be absent, as in "B" or "7".
struct CellPlace {
  std::optional<std::size_t> column;
  std::optional<std::size_t> row;

  explicit CellPlace(std::string_view text) {
    std::size_t number = 0;
    for (; !text.empty() && text[0] >= 'A' && text[0] <= 'Z'; text.remove_prefix(1))
      number = std::min(26 * number + (text[0] - 'A' + 1), kMostSheetColumns + 1);
    if (number > 0) column = number - 1;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() &&
        number > 0)
      row = number - 1;
  }
};

/// For the top left cell of each merged range, by its row and column: the range's last row.
class Merges final : public XmlMember {
 public:
  using XmlMember::XmlMember;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> lastRows;

 private:
  void open(std::string_view element, Attributes attributes) override {
    if (element != "mergeCell") return;
    const std::string_view range = attributes["ref"];
    const CellPlace first(range);
    const CellPlace last(range.substr(range.find(':') + 1));
    if (first.row && first.column && last.row > first.row)
      lastRows[{*first.row, *first.column}] = last.row.value_or(0);
  }
};

class SheetText final : public TableText, XmlMember {
 public:
  SheetText(const Book& book, const Book::Sheet& sheet)
      : XmlMember(book.archive(), sheet.member, kMostSheetBytes),
        book_(book),
        sheet_(sheet),
        texts_(book.sharedTexts()),
        styles_(book.styles()) {}

  bool read(std::string& text, std::size_t bytes) override {
    out_ = &text;
    const std::size_t wanted = text.size() + bytes;
    bool more = true;
    while (more && text.size() < wanted) more = advance();
    if (!more && !width_) settleWidth();
    return more;
  }
  double fractionRead() const override { return fractionParsed(); }

 private:
  using Fields = std::vector<std::string>;

  void open(std::string_view element, Attributes attributes) override {
    if (element == "c") {
      column_ = CellPlace(attributes["r"]).column.value_or(nextColumn_);
      if (column_ >= kMostSheetColumns) fail("has a cell beyond the last column");
      nextColumn_ = column_ + 1;
      type_ = attributes["t"];
      style_ = attributes["s"];
      value_.clear();
      hasFormula_ = false;
    } else if (element == "v" || (element == "t" && !phonetic_)) {
      collect(value_);
    } else if (element == "row") {
      const std::size_t row = CellPlace(attributes["r"]).row.value_or(row_);
      if (row < row_ || row >= kMostSheetRows) fail("has a row out of order, or beyond the last");
      while (row_ < row) endRow();
      nextColumn_ = 0;
    } else {
      hasFormula_ = hasFormula_ || element == "f";
      phonetic_ = phonetic_ || element == "rPh";
    }
  }

  void close(std::string_view element) override {
    if (element == "c") {
      std::string text = cellText();
      if (text.empty()) return;
      fields_.resize(std::max(fields_.size(), column_ + 1));
      fields_[column_] = std::move(text);
    } else if (element == "row") {
      endRow();
    } else if (element == "rPh") {
      phonetic_ = false;
    }
  }

  template <class Item>
  static const Item* numbered(const std::vector<Item>& items, std::string_view text) {
    std::size_t number = SIZE_MAX;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number < items.size() ? &items[number] : nullptr;
  }

  std::string cellText() const {
    if (value_.empty())
      return hasFormula_ && type_ != "str" ? "(a formula without a saved result)" : "";
    if (type_ == "s") {
      const std::string* text = numbered(texts_, value_);
      if (text == nullptr) fail("names a text that it lacks");
      return *text;
    }
    if (type_ == "b") return value_ == "0" ? "FALSE" : "TRUE";
    if (!type_.empty() && type_ != "n") return withoutXmlEscapes(value_);
    const CellStyle* style = numbered(styles_, style_);
    const bool timed = style != nullptr && *style != CellStyle::Number;
    // Excel writes 1.1 with 17 digits.
    const std::optional number =
        timed || (value_.size() > 15 && value_.find('.') != std::string::npos) ? plainNumber(value_)
                                                                               : std::nullopt;
    if (!number) return value_;
    return timed && std::abs(*number) < 2e6 ? timeText(*number, *style) : formatted("{}", *number);
  }

  std::string timeText(double days, CellStyle style) const {
    constexpr double kDay = 86400;
    const double seconds = std::round(days * kDay * 1000) / 1000;
    if (style == CellStyle::Duration) return formatted("{:.15g}", seconds);
    // Excel takes 1900 for a leap year.
    const double dayOf1970 = book_.countsFrom1904() ? 24107 : days < 60 ? 25568 : 25569;
    const std::string moment =
        labelOf({"", Bin::Second}, static_cast<BinNumber>(std::floor(seconds - dayOf1970 * kDay)));
    const std::size_t space = moment.find(' ');
    if (style == CellStyle::Clock && days < 1) return moment.substr(space + 1);
    return style == CellStyle::Date && moment.ends_with("00:00:00") ? moment.substr(0, space)
                                                                    : moment;
  }

  /// A label that is merged down several rows belongs to each. The ranges are listed after the
  /// cells, so they are looked for only once a row has a blank below a text.
  void fillMerged() {
    for (std::size_t c = 0; c < fields_.size(); ++c) {
      if (c == above_.size()) above_.emplace_back();
      auto& [row, text] = above_[c];
      if (!fields_[c].empty()) {
        row = row_;
        text = fields_[c];
      } else if (!text.empty() && lastRowOf(row, c) >= row_) {
        fields_[c] = text;
      }
    }
  }

  std::size_t lastRowOf(std::size_t row, std::size_t column) {
    if (!merges_) {
      merges_.emplace(book_.archive(), sheet_.member, kMostSheetBytes);
      if (XmlMember(book_.archive(), sheet_.member, kMostSheetBytes).holds("mergeCell "))
        merges_->finish();
    }
    const auto found = merges_->lastRows.find({row, column});
    return found != merges_->lastRows.end() ? found->second : row;
  }

  void endRow() {
    fillMerged();
    ++row_;
    if (width_) {
      write(fields_);
    } else {
      for (const std::string& field : fields_) firstBytes_ += field.size() + 1;
      firstRows_.push_back(fields_);
      if (firstBytes_ > kFirstBytes) settleWidth();
    }
    fields_.clear();
  }

  /// The table need not start in column A.
  void settleWidth() {
    std::size_t end = 0;
    for (const Fields& row : firstRows_) {
      if (!row.empty())
        left_ = std::min<std::size_t>(
            left_, std::ranges::find_if_not(row, &std::string::empty) - row.begin());
      end = std::max(end, row.size());
    }
    width_ = end;
    for (const Fields& row : std::exchange(firstRows_, {})) write(row);
  }

  /// A later row with cells on either side gets too many fields, and so is reported.
  void write(const Fields& row) {
    const std::size_t end = row.empty() ? 0 : std::max(row.size(), width_.value_or(0));
    cells_ += end;
    if (cells_ > kMostSheetCells)
      book_.archive().fail(formatted("the sheet {} spans over {} cells, the limit.", sheet_.name,
                                     formatCount(kMostSheetCells)));
    for (std::size_t c = left_; c < end; ++c) {
      if (c > left_) *out_ += ',';
      if (c < row.size()) appendField(*out_, row[c]);
    }
    for (std::size_t c = 0; c < std::min(left_, row.size()); ++c) {
      if (!row[c].empty()) appendField(*out_ += ',', row[c]);
    }
    *out_ += '\n';
  }

  Book book_;
  Book::Sheet sheet_;
  std::vector<std::string> texts_;
  std::vector<CellStyle> styles_;
  std::optional<Merges> merges_;
  std::vector<std::pair<std::size_t, std::string>>
      above_;  ///< By column: its last text, and that one's row.
  std::string* out_ = nullptr;

  std::size_t row_ = 0;
  std::size_t column_ = 0;
  std::size_t nextColumn_ = 0;
  std::string type_;
  std::string style_;
  std::string value_;
  bool hasFormula_ = false;
  bool phonetic_ = false;
  Fields fields_;  ///< Up to the row's last that is filled.

  std::vector<Fields> firstRows_;
  std::size_t firstBytes_ = 0;
  std::size_t left_ = kMostSheetColumns;
  std::optional<std::size_t> width_;
  std::uint64_t cells_ = 0;
};

}  // namespace

Transcript transcribeSheet(const std::filesystem::path& path, const std::string& sheet) {
  const Book book(path);
  const auto found = std::ranges::find(book.sheets(), sheet, &Book::Sheet::name);
  if (found == book.sheets().end()) book.archive().fail("it has no sheet " + sheet);
  return {std::make_unique<SheetText>(book, *found), "Workbook", {}, true, sheet};
}

}  // namespace fibra::table
