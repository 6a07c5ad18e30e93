#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/fields.hpp"
#include "fibra/table/cell_text.hpp"
#include "fibra/table/csv_layout.hpp"
#include "fibra/table/csv_text.hpp"
#include "fibra/table/source.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kBatchBytes = 1 << 20;
constexpr std::size_t kLongestRow = 16 << 20;
/// An empty line becomes a cell for each column.
constexpr std::size_t kMostCells = 1 << 22;

class CsvBatch final : public Batch {
 public:
  CsvBatch(std::string text, CsvSyntax syntax, std::size_t columns, std::uint64_t firstLine)
      : text_(std::move(text)), syntax_(syntax), columns_(columns), firstLine_(firstLine) {}

  void parse() override {
    grid_ = arrowModule().parseCsv(text_, syntax_, columns_, skipped_);
    for (const Misfit& misfit : skipped_) {
      std::vector<std::string> cells = arrowModule().splitRow(misfit.text, syntax_);
      const std::size_t fields = cells.size();
      while (!cells.empty() && cleaned(cells.back()).empty()) cells.pop_back();
      if (cells.empty()) continue;
      if (fields > columns_ && cells.size() <= columns_) {
        cells.resize(columns_);
        padded_.push_back({misfit.row, std::move(cells)});
      } else if (misfits_++ == 0) {
        firstMisfit_ = &misfit;
        firstMisfitFields_ = fields;
      }
    }
  }

  std::size_t rows() const override { return grid_->rows() + padded_.size(); }

  void read(std::size_t column, Cells& cells) override {
    grid_->read(column, cells);
    for (const PaddedRow& row : padded_) cells.emplace_back(row.cells[column]);
  }

  std::string place(std::size_t row) const override {
    if (row >= grid_->rows()) return lineOf(padded_[row - grid_->rows()].row);
    for (const Misfit& misfit : skipped_) row += misfit.row <= row ? 1 : 0;
    return lineOf(row);
  }

  std::size_t misfits() const override { return misfits_; }

  std::string firstMisfit() const override {
    return formatted("{}: {} has {}, not {}", lineOf(firstMisfit_->row),
                     io::excerpt(firstMisfit_->text),
                     formatCount(firstMisfitFields_, "field", "fields"), columns_);
  }

 private:
  /// Its only fault is blank fields beyond the last column. These follow the grid's rows.
  struct PaddedRow {
    std::size_t row;
    std::vector<std::string> cells;
  };

  std::string lineOf(std::size_t rowOfText) const {
    std::string text = text_;
    std::vector<std::size_t> starts{0};
    findRowEnds(text, syntax_, &starts);
    text.resize(starts[std::min(rowOfText, starts.size() - 1)]);
    return formatted("line {}", firstLine_ + countLines(text));
  }

  std::string text_;
  CsvSyntax syntax_;
  std::size_t columns_;
  std::uint64_t firstLine_;
  std::unique_ptr<Grid> grid_;
  std::vector<Misfit> skipped_;
  std::vector<PaddedRow> padded_;
  std::size_t misfits_ = 0;
  const Misfit* firstMisfit_ = nullptr;
  std::size_t firstMisfitFields_ = 0;
};

std::string formatOf(char delimiter) {
  if (delimiter == ',') return "CSV";
  if (delimiter == '\t') return "TSV";
  return formatted("CSV, parted by {}", delimiter == ';'   ? "semicolons"
                                        : delimiter == ' ' ? "spaces"
                                                           : "bars");
}

class CsvSource final : public Source {
 public:
  CsvSource(const std::filesystem::path& path, const Spec& spec)
      : file_(path, spec.dialect.encoding) {
    facts_.path = path;
    readMore();
    while (more_ && countLines(text_) <= spec.dialect.skip.value_or(0) + 1) readMore();
    checkIsText();
    if (text_.starts_with("\uFEFF")) text_.erase(0, 3);
    CsvLayout layout = layoutOf(spec);
    syntax_ = layout.syntax;
    facts_.format = formatOf(layout.headings.size() == 1 ? ',' : syntax_.delimiter);
    facts_.delimiter = syntax_.delimiter;
    facts_.headerIsGuess = layout.headerIsGuess;
    for (const std::string& note : layout.notes)
      facts_.notes.push_back(path.filename().string() + ": " + note);
    for (const std::string& heading : layout.headings) {
      const std::optional name = composed(withoutFormulaGuard(heading));
      if (!name) throw encodingQuestion(path.string() + ", in its header");
      facts_.columns.push_back({*name});
    }
    facts_.columns = uniquelyNamed(std::move(facts_.columns));
    line_ = lineAt(layout.dataStart);
    text_.erase(0, layout.dataStart);
  }

  std::unique_ptr<Batch> next(std::span<const std::size_t> /*wanted*/) override {
    if (more_ && text_.size() < kBatchBytes / 2) readMore();
    if (text_.empty()) return nullptr;
    std::size_t end = endOfRows();
    std::size_t lines = countLines(std::string_view(text_).substr(0, end));
    if (const std::size_t most = kMostCells / facts_.columns.size(); lines > most) {
      std::vector<std::size_t> ends;
      findRowEnds(text_, syntax_, &ends);
      end = ends[std::min(most, ends.size()) - 1];
      lines = countLines(std::string_view(text_).substr(0, end));
    }
    std::string rows = std::exchange(text_, text_.substr(end));
    rows.resize(end);
    return std::make_unique<CsvBatch>(std::move(rows), syntax_, facts_.columns.size(),
                                      std::exchange(line_, line_ + lines));
  }

  double fractionRead() const override { return file_.fractionRead(); }

 private:
  std::uint64_t lineAt(std::size_t offset) const {
    return line_ + countLines(std::string_view(text_).substr(0, offset));
  }

  void readMore() {
    if (text_.size() > kLongestRow) {
      throw Error(formatted("{}, line {}: a row is longer than 16 MiB, the limit. Is this a table?",
                            facts_.path.string(), line_));
    }
    more_ = file_.read(text_, kBatchBytes);
    if (!more_ && !text_.ends_with('\n') && !text_.ends_with('\r')) text_ += '\n';
  }

  void checkIsText() const {
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF"))
      throw NeedsChoice(
          facts_.path.string() +
              " is not UTF-8, but starts as UTF-16 does. Name that encoding, or save it as UTF-8.",
          "encoding", {{"UTF-16", "Read it as UTF-16"}});
    if (text_.find('\0') < text_.find_first_of("\r\n")) {
      throw Error(
          formatted("{} is not a table. Fibra imports CSV and TSV, plain or gzipped, and Parquet.",
                    facts_.path.string()));
    }
  }

  CsvLayout layoutOf(const Spec& spec) const {
    try {
      return findLayout(text_, spec.dialect, columnsUsed(spec));
    } catch (const Error& error) {
      throw Error(formatted("{}: {}", facts_.path.string(), error.what()));
    }
  }

  /// Reads on until the text holds a whole row.
  std::size_t endOfRows() {
    while (true) {
      const RowEnds ends = findRowEnds(text_, syntax_, nullptr, facts_.columns.size() - 1);
      if (ends.likeRows != std::string::npos && !std::exchange(warnedOfQuotes_, true)) {
        facts_.notes.push_back(
            formatted("{}, line {}: the lines in quotes here were read as one field, but look like "
                      "rows. If they are, say that quotation marks are plain text.",
                      facts_.path.filename().string(), lineAt(ends.likeRows)));
      }
      const bool unclosed =
          ends.openQuote != std::string::npos && (!more_ || text_.size() > kLongestRow);
      if (ends.stray || unclosed) {
        throw NeedsChoice(
            formatted("{}, line {}: a quotation mark opens a field and does not close it. Mend the "
                      "line, or say that such marks are plain text.",
                      facts_.path.string(), lineAt(ends.openQuote)),
            "quotes", {{"text", "Quotation marks are plain text"}});
      }
      if (ends.last > 0) return ends.last;
      readMore();
    }
  }

  DecodedFile file_;
  CsvSyntax syntax_;
  std::string text_;  ///< From the start of a row.
  bool more_ = true;
  bool warnedOfQuotes_ = false;
  std::uint64_t line_ = 1;
};

}  // namespace

std::unique_ptr<Source> openCsv(const std::filesystem::path& path, const Spec& spec) {
  return std::make_unique<CsvSource>(path, spec);
}

}  // namespace fibra::table
