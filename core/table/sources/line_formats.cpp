#include "fibra/table/sources/line_formats.hpp"

#include <algorithm>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/text_input.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

using Fields = std::vector<std::string>;
constexpr std::size_t kNowhere = std::string_view::npos;

/// A field in quotes may hold the separator. Within it "" stands for a quotation mark, as does \"
/// in R and in logs.
void partLine(std::string_view line, std::string_view separator, bool quotes, Fields& fields) {
  const bool runs = separator == kBlanks;
  if (runs) line = trimmed(line);
  for (bool more = !line.empty(); more;) {
    std::string& field = fields.emplace_back();
    std::size_t at = 0;
    if (quotes && line.starts_with('"')) {
      for (at = 1; at < line.size(); ++at) {
        const std::string_view pair = line.substr(at, 2);
        const bool escape = pair == "\"\"" || (runs && (pair == "\\\"" || pair == "\\\\"));
        if (!escape && line[at] == '"') break;
        field += line[escape ? ++at : at];
      }
      // A mark that is not closed is plain text.
      if (at == line.size()) field.clear();
      at = at == line.size() ? 0 : at + 1;
    }
    const std::size_t end = runs ? line.find_first_of(kBlanks, at) : line.find(separator, at);
    field += line.substr(at, end - at);
    more = end != kNowhere;
    if (more)
      line.remove_prefix(runs ? line.find_first_not_of(kBlanks, end) : end + separator.size());
  }
}

/// What follows `key` and one more character on a line of the comments at the start.
std::optional<std::string> directive(std::string_view text, std::string_view key) {
  while (text.starts_with('#')) {
    const std::string_view line = io::takeLine(text);
    if (line.starts_with(key) && line.size() > key.size())
      return std::string(line.substr(key.size() + 1));
  }
  return std::nullopt;
}

/// Comments name the fields, and do so again wherever two logs were joined. "-" is an unset field.
LineFormat declaredLog(std::string name, const std::string& key, const std::string& declared,
                       const std::string& separator) {
  Fields headings;
  partLine(declared, separator, false, headings);
  // W3C's logs have the day and the clock apart.
  const bool joinsTime = headings.size() > 1 && headings[0] == "date" && headings[1] == "time";
  const auto part = [=](std::string_view line, Fields& fields) {
    if (line.starts_with(key) && trimmed(line.substr(key.size())) != trimmed(declared))
      throw Error("the log's fields change here. Import its parts as separate files.");
    if (line.starts_with('#')) return;
    partLine(line, separator, false, fields);
    std::ranges::replace(fields, std::string("-"), std::string());
    if (joinsTime && fields.size() > 1) fields[1] = fields[0] + ' ' + fields[1];
  };
  return {std::move(name), part, std::move(headings)};
}

/// host ident user [time] "request" status bytes "referrer" "agent", of which the last two may be
/// absent. False for any other line.
bool partAccess(std::string_view line, Fields& fields) {
  const std::size_t open = line.find(" [");
  const std::size_t close = line.find("] \"", open);
  if (close == kNowhere) return false;
  Fields before;
  Fields after;
  Fields request;
  partLine(line.substr(0, open), kBlanks, false, before);
  partLine(line.substr(close + 2), kBlanks, true, after);
  if (before.size() < 3 || after.size() < 3) return false;
  partLine(after[0], kBlanks, false, request);
  if (request.size() != 3)
    request = request.size() == 2 ? Fields{request[0], request[1], ""} : Fields{"", after[0], ""};
  const std::size_t query = std::min(request[1].find('?'), request[1].size());
  after.resize(5);
  // A virtual host may stand first.
  const std::size_t host = before.size() - 3;
  fields = {before[host],
            before[host + 2],
            std::string(line.substr(open + 2, close - open - 2)),
            request[0],
            request[1].substr(0, query),
            request[1].substr(std::min(query + 1, request[1].size())),
            request[2],
            after[1],
            after[2] == "-" ? "0" : after[2],
            after[3],
            after[4]};
  std::ranges::replace(fields, std::string("-"), std::string());
  return true;
}

class LineText final : public TableText {
 public:
  LineText(const std::filesystem::path& path, const Dialect& dialect, LineFormat format)
      : path_(path), file_(path, dialect.encoding), format_(std::move(format)) {}

  bool read(std::string& text, std::size_t bytes) override {
    const bool more = file_.read(rest_, bytes);
    if (line_ == 0 && rest_.starts_with(kByteOrderMark)) rest_.erase(0, kByteOrderMark.size());
    // A CR at the very end may be half of a line's end.
    const std::size_t end =
        more ? rest_.find_last_of("\r\n", rest_.size() - (rest_.ends_with('\r') ? 2 : 1)) + 1
             : rest_.size();
    if (rest_.size() - end > kLongestRow) fail("a row is longer than 16 MiB, the limit.");
    for (std::string_view lines(rest_.data(), end); !lines.empty(); ++line_) {
      fields_.clear();
      try {
        format_.part(io::takeLine(lines), fields_);
      } catch (const Error& error) {
        fail(error.what());
      }
      for (const std::string& field : fields_) {
        if (&field != fields_.data()) text += ',';
        appendField(text, field);
      }
      text += '\n';
    }
    rest_.erase(0, end);
    return more;
  }

  double fractionRead() const override { return file_.fractionRead(); }

 private:
  [[noreturn]] void fail(const char* cause) const {
    throw Error(formatted("{}, line {}: {}", path_.string(), line_ + 1, cause));
  }

  std::filesystem::path path_;
  DecodedFile file_;
  LineFormat format_;
  std::string rest_;
  Fields fields_;
  std::uint64_t line_ = 0;
};

}  // namespace

std::optional<LineFormat> logFormatOf(std::string_view start, const Dialect& dialect) {
  // One who says where the table starts, or what parts it, knows the file.
  if (dialect.skip || dialect.delimiter || !dialect.separator.empty()) return std::nullopt;
  if (const auto fields = directive(start, "#Fields:"))
    return declaredLog("Access log (W3C)", "#Fields:", *fields, std::string(kBlanks));
  if (const auto fields = directive(start, "#fields")) {
    const char separator = start[start.find("#fields") + 7];
    return declaredLog("Zeek log", formatted("#fields{}", separator), *fields,
                       std::string(1, separator));
  }
  Fields first;
  const std::string_view line = io::takeLine(start);
  if (line.find_first_of("\t;|\"") < line.find(" [") || !partAccess(line, first) ||
      timeReadings(first[2]).possible == 0)
    return std::nullopt;
  const auto part = [](std::string_view each, Fields& fields) {
    if (!partAccess(each, fields) && !trimmed(each).empty()) fields = {std::string(each)};
  };
  return LineFormat{"Access log",
                    part,
                    {"host", "user", "time", "method", "path", "query", "protocol", "status",
                     "bytes", "referrer", "agent"}};
}

LineFormat partedBy(const std::string& separator, bool quotes) {
  return {separator == kBlanks ? "Columns parted by blanks"
                               : formatted("Text, parted by {}", separator),
          [=](std::string_view line, Fields& fields) {
            if (line.starts_with("# ") && separator == kBlanks) line.remove_prefix(2);
            partLine(line, separator, quotes, fields);
          }};
}

Transcript transcribeLines(const std::filesystem::path& path, const Dialect& dialect,
                           LineFormat format) {
  Transcript transcript{nullptr, format.name, format.headings, !format.headings.empty()};
  transcript.text = std::make_unique<LineText>(path, dialect, std::move(format));
  return transcript;
}

std::string separatorOf(std::span<const std::string_view> lines) {
  const auto all = [&](auto holds) { return std::ranges::all_of(lines, holds); };
  // An IPv6 address has :: once at most.
  if (all([](std::string_view line) { return line.find("::") + 1 < line.rfind("::") + 1; }))
    return "::";
  const auto wordsOf = [](std::string_view line) {
    Fields words;
    partLine(line, kBlanks, true, words);
    return words;
  };
  const std::span body = lines.subspan(lines.size() > 1 ? 1 : 0);
  const auto isOneValue = [](std::string_view line) {
    return numberReadings(line).possible != 0 ||
           (timeReadings(line).possible != 0 && line.find_first_not_of("0123456789. ") != kNowhere);
  };
  const std::size_t width = wordsOf(body[body.size() / 2]).size();
  const auto isRow = [&](std::string_view line) {
    const Fields words = wordsOf(line);
    return words.size() == width &&
           (line.starts_with('"') || std::ranges::any_of(words, [](const std::string& word) {
              return numberReadings(word).possible != 0;
            }));
  };
  const bool aligned = !all([](std::string_view line) { return line.find("  ") == kNowhere; });
  // Aligned columns may have a title, or a row that is amiss.
  const auto rows = static_cast<std::size_t>(std::ranges::count_if(body, isRow));
  const std::size_t headings = wordsOf(lines[0]).size();
  if (width < 2 || std::ranges::all_of(body, isOneValue) ||
      (aligned ? 3 * rows < 2 * body.size()
               : rows < body.size() || headings < 2 || headings + 1 < width))
    return {};
  if (aligned || lines[0].starts_with('"')) return std::string(kBlanks);
  throw NeedsChoice("its fields seem to be parted by spaces. Say whether they are.", "delimiter",
                    {{"space", "Spaces part the fields"}, {"comma", "It has one column"}});
}

bool isJsonLines(std::string_view start) {
  if (start.starts_with(kByteOrderMark)) start.remove_prefix(kByteOrderMark.size());
  start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  const bool whole = start.find_first_of("\r\n") != kNowhere;
  const std::string_view line = trimmed(io::takeLine(start));
  return line.starts_with('{') && trimmed(line.substr(1)).starts_with('"') &&
         (!whole || line.ends_with('}'));
}

}  // namespace fibra::table
