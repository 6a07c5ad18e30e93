#include <algorithm>
#include <ranges>
#include <tuple>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/sources/csv_layout.hpp"
#include "fibra/table/sources/csv_text.hpp"
#include "fibra/table/sources/line_formats.hpp"
#include "fibra/table/sources/other_formats.hpp"
#include "fibra/table/sources/row_ends.hpp"
#include "fibra/table/sources/source.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kBatchBytes = 1 << 20;
/// An empty line becomes a cell for each column.
constexpr std::size_t kMostCells = 1 << 22;

/// How the places of a text are told: by lines, or by a sheet's rows, which may hold several.
struct Places {
  std::string sheet;
  CsvSyntax syntax;

  std::size_t countIn(std::string_view text) const {
    if (sheet.empty()) return countLines(text);
    std::string rows(text);
    std::vector<std::size_t> ends;
    findRowEnds(rows, syntax, &ends);
    return ends.size();
  }
  std::string nameOf(std::uint64_t place) const {
    return sheet.empty() ? formatted("line {}", place)
                         : formatted("sheet {}, row {}", sheet, place);
  }
};

class CsvBatch final : public Batch {
 public:
  CsvBatch(std::string text, const Places& places, std::size_t columns, std::uint64_t firstLine,
           bool last)
      : text_(std::move(text)),
        places_(places),
        syntax_(places.syntax),
        columns_(columns),
        firstLine_(firstLine),
        last_(last) {}

  void parse(std::size_t needed) override {
    grid_ = arrowModule().parseCsv(text_, syntax_, columns_, skipped_);
    for (const Misfit& misfit : skipped_) {
      std::vector<std::string> cells = arrowModule().splitRow(misfit.text, syntax_);
      const std::size_t fields = cells.size();
      const std::size_t row = misfit.row - leftOut_.size();
      while (!cells.empty() && cleaned(cells.back()).empty()) cells.pop_back();
      if (!cells.empty() &&
          (fields > columns_ ? cells.size() <= columns_ : endsEarly(cells, fields, needed))) {
        cells.resize(columns_);
        mended_.push_back({row, std::move(cells)});
        continue;
      }
      leftOut_.push_back(misfit.row);
      if (!cells.empty() && misfits_++ == 0) firstMisfit_ = {&misfit, row, fields};
    }
  }

  std::size_t rows() const override { return grid_->rows() + mended_.size(); }

  void read(std::size_t column, Cells& cells) override {
    grid_->read(column, cells);
    std::size_t from = cells.size();
    cells.resize(rows());
    std::size_t to = cells.size();
    for (const MendedRow& mended : std::views::reverse(mended_)) {
      while (--to > mended.row) cells[to] = cells[--from];
      cells[to] = mended.cells[column];
    }
  }

  std::string place(std::size_t row) const override {
    for (const std::size_t left : leftOut_) row += left <= row ? 1 : 0;
    return lineOf(row);
  }

  bool endsText() const override { return last_; }
  std::size_t misfits() const override { return misfits_; }

  FirstMisfit firstMisfit() const override {
    const auto [misfit, rowsBefore, fields] = firstMisfit_;
    if (misfit == nullptr) return {};
    return {rowsBefore, lineOf(misfit->row),
            formatted("{} has {}, not {}", io::excerpt(misfit->text),
                      formatCount(fields, "field", "fields"), columns_)};
  }

 private:
  /// A row whose only fault is blank fields beyond the last column, or unused ones that it lacks.
  struct MendedRow {
    std::size_t row;
    std::vector<std::string> cells;
  };

  /// Whether a row with too few fields is data, and not a comment, a footnote or two ditto marks.
  bool endsEarly(const std::vector<std::string>& cells, std::size_t fields,
                 std::size_t needed) const {
    const bool prose = cells.size() == 1 && cleaned(cells[0]).find(' ') != std::string_view::npos;
    return fields >= needed && 2 * fields >= columns_ && !prose && !cells[0].starts_with('#') &&
           std::ranges::count(cells, std::string(1, syntax_.delimiter)) == 0;
  }

  std::string lineOf(std::size_t rowOfText) const {
    std::string text = text_;
    std::vector<std::size_t> starts{0};
    findRowEnds(text, syntax_, &starts);
    text.resize(starts[std::min(rowOfText, starts.size() - 1)]);
    return places_.nameOf(firstLine_ + places_.countIn(text));
  }

  std::string text_;
  const Places& places_;
  CsvSyntax syntax_;
  std::size_t columns_;
  std::uint64_t firstLine_;
  bool last_;
  std::unique_ptr<Grid> grid_;
  std::vector<Misfit> skipped_;
  std::vector<MendedRow> mended_;
  std::vector<std::size_t> leftOut_;  ///< Among the rows of the text.
  std::size_t misfits_ = 0;
  /// With the grid's rows before it, and its fields.
  std::tuple<const Misfit*, std::size_t, std::size_t> firstMisfit_;
};

std::string formatOf(char delimiter) {
  if (delimiter == ',') return "CSV";
  if (delimiter == '\t') return "TSV";
  return formatted("CSV, parted by {}", delimiter == ';'   ? "semicolons"
                                        : delimiter == ' ' ? "spaces"
                                        : delimiter == '|' ? "bars"
                                                           : std::string(1, delimiter));
}

class CsvSource final : public Source {
 public:
  CsvSource(const std::filesystem::path& path, Transcript transcript, const Spec& spec) {
    facts_.path = path;
    CsvLayout layout = begin(transcript, spec);
    if (!layout.separator.empty()) {
      transcript =
          transcribeLines(path, spec.dialect, partedBy(layout.separator, spec.dialect.quotes));
      layout = begin(transcript, spec);
    }
    places_ = {transcript.sheet, syntax_ = layout.syntax};
    facts_.guardsFormulas = !transcript.typed;
    facts_.format = !transcript.format.empty()
                        ? transcript.format
                        : formatOf(layout.headings.size() == 1 ? ',' : syntax_.delimiter);
    // Commas in a transcript say nothing of its decimal mark.
    facts_.delimiter = transcript.format.empty() ? syntax_.delimiter : '\t';
    facts_.headerIsGuess = layout.headerIsGuess;
    facts_.headsWideTable = layout.headsWideTable;
    for (const std::string& note : layout.notes)
      facts_.notes.push_back(path.filename().string() + ": " + note);
    layout.units.resize(layout.headings.size());
    for (const std::string& heading : layout.headings) {
      const std::optional name =
          composed(facts_.guardsFormulas ? withoutFormulaGuard(heading) : heading);
      if (!name) throw encodingQuestion(path.string() + ", in its header");
      facts_.columns.push_back({*name,
                                transcript.typed ? ColumnType::Typed : ColumnType::Text,
                                {},
                                layout.units[facts_.columns.size()]});
    }
    facts_.columns = uniquelyNamed(std::move(facts_.columns));
    line_ = lineAt(layout.dataStart);
    text_.erase(0, layout.dataStart);
  }

  std::unique_ptr<Batch> next(std::span<const std::size_t> /*wanted*/) override {
    while (more_ && text_.size() < kBatchBytes / 2) readMore();
    if (text_.empty()) return nullptr;
    std::size_t end = endOfRows();
    std::size_t lines = places_.countIn(std::string_view(text_).substr(0, end));
    if (const std::size_t most = kMostCells / facts_.columns.size(); lines > most) {
      std::vector<std::size_t> ends;
      findRowEnds(text_, syntax_, &ends);
      end = ends[std::min(most, ends.size()) - 1];
      lines = places_.countIn(std::string_view(text_).substr(0, end));
    }
    std::string rows = std::exchange(text_, text_.substr(end));
    rows.resize(end);
    return std::make_unique<CsvBatch>(std::move(rows), places_, facts_.columns.size(),
                                      std::exchange(line_, line_ + lines), !more_ && text_.empty());
  }

  double fractionRead() const override { return file_->fractionRead(); }

 private:
  /// Takes the transcript's text, and looks at its start.
  CsvLayout begin(Transcript& transcript, Spec spec) {
    file_ = std::move(transcript.text);
    text_.clear();
    readMore();
    while (more_ && countLines(text_) <= spec.dialect.skip.value_or(0) + 1) readMore();
    if (transcript.format.empty()) {
      if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
      refuseOtherFormats(facts_.path, text_);
      checkIsText();
    } else {
      spec.dialect.delimiter = ',';
      spec.dialect.quotes = true;
      spec.dialect.escape = Escape::Doubled;
    }
    quotesAreKnown_ = spec.dialect.escape.has_value();
    return transcript.headings.empty() ? layoutOf(spec)
                                       : CsvLayout{.headings = transcript.headings};
  }

  std::uint64_t lineAt(std::size_t offset) const {
    return line_ + places_.countIn(std::string_view(text_).substr(0, offset));
  }

  void readMore() {
    if (text_.size() > kLongestRow) {
      throw Error(formatted("{}, line {}: a row is longer than 16 MiB, the limit. Is this a table?",
                            facts_.path.string(), line_));
    }
    more_ = file_->read(text_, kBatchBytes);
    if (!more_ && !text_.ends_with('\n') && !text_.ends_with('\r')) text_ += '\n';
  }

  void checkIsText() const {
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF"))
      throw NeedsChoice(
          facts_.path.string() +
              " is not UTF-8, but starts as UTF-16 does. Name that encoding, or save it as UTF-8.",
          "encoding", {{"UTF-16", "Read it as UTF-16"}});
    if (text_.find('\0') < text_.find_first_of("\r\n")) {
      throw Error(formatted(
          "{} is not a table. Fibra imports text tables, logs, JSON Lines, .xlsx and Parquet.",
          facts_.path.string()));
    }
  }

  CsvLayout layoutOf(const Spec& spec) const {
    try {
      return findLayout(text_, spec.dialect, columnsUsed(spec), spec.shaping.isWide());
    } catch (const NeedsChoice& question) {
      throw NeedsChoice(formatted("{}: {}", facts_.path.string(), question.what()),
                        question.parameter(), question.options());
    } catch (const Error& error) {
      throw Error(formatted("{}: {}", facts_.path.string(), error.what()));
    }
  }

  void checkQuotes(const RowEnds& ends) const {
    const NeedsChoice::Option plain{"text", "Quotation marks are plain text"};
    const NeedsChoice::Option backslash{"backslash", "\\\" is a quotation mark"};
    const NeedsChoice::Option usual{"csv", "Quotation marks enclose fields"};
    const auto ask = [&](std::size_t at, const char* doubt,
                         std::vector<NeedsChoice::Option> options) {
      throw NeedsChoice(formatted("{}, line {}: {}", facts_.path.string(), lineAt(at), doubt),
                        "quotes", std::move(options));
    };
    if (!quotesAreKnown_ && ends.escaped != std::string::npos) {
      ask(ends.escaped,
          "a field in quotes holds \\\", which some programs write for a quotation mark. Say "
          "whether this one does.",
          {backslash, usual});
    }
    if (ends.stray ||
        (ends.openQuote != std::string::npos && (!more_ || text_.size() > kLongestRow))) {
      const bool escapes =
          !syntax_.backslash && text_.find("\\\"", ends.openQuote) != std::string::npos;
      ask(ends.openQuote,
          "a quotation mark opens a field and does not close it. Mend the line, or say how such "
          "marks are meant.",
          escapes ? std::vector{backslash, plain} : std::vector{plain});
    }
    if (!quotesAreKnown_ && ends.likeRows != std::string::npos) {
      ask(ends.likeRows,
          "the lines in quotes here may be one field, but look like rows. Say whether quotation "
          "marks are plain text.",
          {plain, usual});
    }
  }

  /// Reads on until the text holds a whole row.
  std::size_t endOfRows() {
    while (true) {
      const RowEnds ends = findRowEnds(text_, syntax_, nullptr, facts_.columns.size() - 1);
      checkQuotes(ends);
      if (ends.last > 0) return ends.last;
      readMore();
    }
  }

  std::unique_ptr<TableText> file_;
  bool quotesAreKnown_ = false;
  Places places_;
  CsvSyntax syntax_;
  std::string text_;  ///< From the start of a row.
  bool more_ = true;
  std::uint64_t line_ = 1;
};

}  // namespace

std::unique_ptr<Source> openTranscript(const std::filesystem::path& path, Transcript transcript,
                                       const Spec& spec) {
  return std::make_unique<CsvSource>(path, std::move(transcript), spec);
}

std::unique_ptr<Source> openText(const std::filesystem::path& path, const Spec& spec) {
  const Dialect& dialect = spec.dialect;
  std::string start;
  DecodedFile(path, dialect.encoding).read(start, 1 << 16);
  if (start.starts_with(kByteOrderMark)) start.erase(0, kByteOrderMark.size());
  if (isJsonLines(start)) return openJsonLines(path, spec);
  const std::optional format = dialect.separator.empty()
                                   ? logFormatOf(start, dialect)
                                   : partedBy(dialect.separator, dialect.quotes);
  return openTranscript(path,
                        format ? transcribeLines(path, dialect, *format)
                               : Transcript{std::make_unique<DecodedFile>(path, dialect.encoding)},
                        spec);
}

}  // namespace fibra::table
