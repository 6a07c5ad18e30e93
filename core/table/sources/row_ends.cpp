#include "fibra/table/sources/row_ends.hpp"

#include <algorithm>
#include <utility>

namespace fibra::table {
namespace {

constexpr std::size_t kNoEnd = std::string::npos;
constexpr std::string_view kLineEnds = "\r\n";

/// The quote that closes the one at `open`. Two in a row stand for one in the text.
std::size_t closingQuote(std::string_view text, std::size_t open) {
  std::size_t close = text.find('"', open + 1);
  while (close != kNoEnd && text.substr(close + 1).starts_with('"'))
    close = text.find('"', close + 2);
  return close;
}

/// The quote that ends a field in which \" stands for a quote. Each such pair is rewritten as "".
std::size_t closingQuoteAfterEscapes(std::string& text, std::size_t open) {
  for (std::size_t at = open + 1; (at = text.find_first_of("\\\"", at)) != kNoEnd; at += 2) {
    if (text[at + 1] == '"') {
      text[at] = '"';
    } else if (text[at] == '"') {
      return at;
    }
  }
  return kNoEnd;
}

/// The whole lines that hold the text from `first` to `last`.
std::vector<std::string_view> linesAround(std::string_view text, std::size_t first,
                                          std::size_t last) {
  std::vector<std::string_view> lines;
  for (std::size_t at = text.find_last_of(kLineEnds, first) + 1; at <= last;) {
    const std::size_t end = std::min(text.find_first_of(kLineEnds, at), text.size());
    if (end > at) lines.push_back(text.substr(at, end - at));
    at = end + 1;
  }
  return lines;
}

/// Weighs whether quotes that span lines are marks for inches or for "the same", and hide rows.
class HiddenRows {
 public:
  HiddenRows(std::string_view text, char delimiter, std::size_t delimitersInRow)
      : text_(text), delimiter_(delimiter), inRow_(static_cast<std::ptrdiff_t>(delimitersInRow)) {}

  void weigh(std::size_t open, std::size_t close) {
    if (inRow_ == 0) return;
    const std::string_view inside = text_.substr(open, close - open);
    if (inside.find('\n') == kNoEnd && inside.find('\r') == kNoEnd) {
      quotesEnclose_ = true;
      return;
    }
    // The rest of the row is yet to be read.
    if (text_.find_first_of(kLineEnds, close) == kNoEnd) return;
    const std::vector<std::string_view> lines = linesAround(text_, open, close);
    const auto delimitersIn = [&](std::string_view line) {
      return std::ranges::count(line, delimiter_);
    };
    const auto isRow = [&](std::string_view line) { return delimitersIn(line) == inRow_; };
    if (std::ranges::all_of(lines, isRow)) evenRows_ = std::min(evenRows_, open);
    const auto isAlone = [&](std::size_t quote) {
      const char before = quote == 0 ? '\n' : text_[quote - 1];
      const char after = quote + 1 == text_.size() ? '\n' : text_[quote + 1];
      const auto endsLine = [](char c) { return c == '\n' || c == '\r'; };
      return (before == delimiter_ && (after == delimiter_ || endsLine(after))) ||
             (endsLine(before) && after == delimiter_);
    };
    if (isAlone(open) && isAlone(close) && delimitersIn(lines.front()) >= inRow_ &&
        delimitersIn(lines.back()) >= inRow_)
      dittos_ = std::min(dittos_, open);
  }

  /// Where other fields are quoted as usual, lines that are like rows are so by chance.
  std::size_t first() const { return quotesEnclose_ ? dittos_ : std::min(dittos_, evenRows_); }

 private:
  std::string_view text_;
  char delimiter_;
  std::ptrdiff_t inRow_;
  bool quotesEnclose_ = false;
  std::size_t evenRows_ = kNoEnd;
  std::size_t dittos_ = kNoEnd;
};

}  // namespace

RowEnds findRowEnds(std::string& text, CsvSyntax syntax, std::vector<std::size_t>* each,
                    std::size_t delimitersInRow) {
  const std::string_view view = text;
  const auto partsFields = [&](char c) { return c == syntax.delimiter || c == '\n' || c == '\r'; };
  RowEnds ends;
  HiddenRows hidden(view, syntax.delimiter, delimitersInRow);
  for (std::size_t at = 0;;) {
    const std::size_t quote = syntax.quotes ? view.find('"', at) : kNoEnd;
    const std::string_view outside = view.substr(at, quote - at);
    if (const std::size_t end = outside.find_last_of(kLineEnds); end != kNoEnd)
      ends.last = at + end + 1;
    for (std::size_t k = at; each != nullptr && k < ends.last; ++k) {
      if (text[k] == '\n' || (text[k] == '\r' && text[k + 1] != '\n')) each->push_back(k + 1);
    }
    if (quote == kNoEnd) return ends;

    std::size_t start = quote;
    while (start > 0 && text[start - 1] == ' ' && syntax.delimiter != ' ') --start;
    at = quote + 1;
    if (start > 0 && !partsFields(text[start - 1])) continue;
    std::swap(text[start], text[quote]);
    const std::size_t close =
        syntax.backslash ? closingQuoteAfterEscapes(text, quote) : closingQuote(view, quote);
    const std::size_t after = close == kNoEnd ? kNoEnd : view.find_first_not_of(' ', close + 1);
    const bool midField =
        after != kNoEnd && !partsFields(text[after]) && !partsFields(text[close + 1]);
    ends.stray = midField && view.find_first_of(kLineEnds, quote) < close;
    if (midField && view.substr(quote, close + 1 - quote).find("\\\"") != kNoEnd)
      ends.escaped = std::min(ends.escaped, start);
    if (close == kNoEnd || ends.stray) {
      ends.openQuote = start;
      return ends;
    }
    hidden.weigh(start, close);
    ends.likeRows = hidden.first();
    at = close + 1;
  }
}

std::size_t countLines(std::string_view text) {
  const char end = text.find('\n') != kNoEnd ? '\n' : '\r';
  std::size_t count = 0;
  for (std::size_t at = text.find(end); at != kNoEnd; at = text.find(end, at + 1)) ++count;
  return count;
}

}  // namespace fibra::table
