#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/io/text/text_input.hpp"
#include "fibra/table/sources/csv_layout.hpp"
#include "fibra/table/sources/csv_text.hpp"
#include "fibra/table/sources/row_ends.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kJsonBatchBytes = 1 << 20;
constexpr std::size_t kDeepestObject = 16;

/// Calls `take(path, text)` for each single value of an object. The keys of objects within objects
/// are joined by points, and lists are passed over.
template <class Take>
class Flattener {
 public:
  explicit Flattener(Take take) : take_(std::move(take)) {}

  /// False if the line is no object.
  bool parse(std::string_view line) {
    path_.clear();
    starts_.clear();
    lists_ = 0;
    return line.starts_with('{') && nlohmann::json::sax_parse(line, this);
  }

  // NOLINTBEGIN(readability-identifier-naming): the parser's names.
  bool null() { return value({}); }
  bool boolean(bool truth) { return value(truth ? "true" : "false"); }
  bool number_integer(std::int64_t number) { return value(std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) { return value(std::to_string(number)); }
  bool number_float(double /*number*/, const std::string& text) { return value(text); }
  bool string(const std::string& text) { return value(text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) {
    if (!starts_.empty()) path_ += '.';
    starts_.push_back(path_.size());
    return starts_.size() <= kDeepestObject;
  }
  bool key(const std::string& name) {
    path_.resize(starts_.back());
    path_ += name;
    return true;
  }
  bool end_object() {
    path_.resize(std::max<std::size_t>(starts_.back(), 1) - 1);
    starts_.pop_back();
    return true;
  }
  bool start_array(std::size_t /*size*/) { return ++lists_ <= kDeepestObject; }
  bool end_array() { return lists_-- > 0; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                          const std::exception& /*error*/) {
    return false;
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  bool value(std::string_view text) {
    if (lists_ == 0) take_(path_, text);
    return true;
  }

  Take take_;
  std::string path_;
  std::vector<std::size_t> starts_;  ///< Of each open object's keys, in the path.
  std::size_t lists_ = 0;
};

/// Python writes a missing number as NaN, which JSON does not have.
std::string withNulls(std::string_view line) {
  std::string mended;
  bool inText = false;
  for (std::size_t k = 0; k < line.size(); ++k) {
    if (!inText && line.substr(k).starts_with("NaN")) {
      mended += "null";
      k += 2;
      continue;
    }
    inText = inText != (line[k] == '"');
    if (line[k] == '\\' && k + 1 < line.size()) mended += line[k++];
    mended += line[k];
  }
  return mended;
}

template <class Take>
bool parseObject(Flattener<Take>& parser, std::string_view line) {
  return parser.parse(line) ||
         (line.find("NaN") != std::string_view::npos && parser.parse(withNulls(line)));
}

using KeyPlaces = std::unordered_map<std::string, std::size_t>;

class JsonBatch final : public Batch {
 public:
  JsonBatch(std::string text, std::uint64_t firstLine, const KeyPlaces& wanted)
      : text_(std::move(text)), firstLine_(firstLine), wanted_(wanted) {}

  void parse(std::size_t /*needed*/) override {
    Flattener parser([&](const std::string& key, std::string_view text) {
      const auto found = wanted_.find(key);
      if (found == wanted_.end()) return;
      values_.push_back({lines_.size(), found->second, texts_.size(), text.size()});
      texts_ += text;
    });
    std::uint64_t line = firstLine_;
    for (std::string_view rest = text_; !rest.empty(); ++line) {
      const std::string_view object = trimmed(io::takeLine(rest));
      const std::size_t before = values_.size();
      if (object.empty()) continue;
      if (parseObject(parser, object)) {
        lines_.push_back(line);
        continue;
      }
      values_.resize(before);
      if (misfits_++ == 0)
        misfit_ = {rows(), formatted("line {}", line), io::excerpt(object) + " is no JSON object"};
    }
  }

  std::size_t rows() const override { return lines_.size(); }
  void read(std::size_t column, Cells& cells) override {
    cells.assign(rows(), {});
    for (const Value& value : values_) {
      if (value.column == column) cells[value.row] = {texts_.data() + value.start, value.size};
    }
  }
  std::string place(std::size_t row) const override { return formatted("line {}", lines_[row]); }
  std::size_t misfits() const override { return misfits_; }
  FirstMisfit firstMisfit() const override { return misfit_; }

 private:
  struct Value {
    std::size_t row;
    std::size_t column;
    std::size_t start;
    std::size_t size;
  };

  std::string text_;
  std::uint64_t firstLine_;
  const KeyPlaces& wanted_;
  std::string texts_;
  std::vector<Value> values_;
  std::vector<std::uint64_t> lines_;  ///< By row.
  std::size_t misfits_ = 0;
  FirstMisfit misfit_;
};

class JsonLines {
 public:
  JsonLines(const std::filesystem::path& path, const std::string& encoding)
      : path_(path), file_(path, encoding) {}

  /// Whole lines. None at the end.
  std::string take() {
    while (more_) {
      more_ = file_.read(rest_, kJsonBatchBytes);
      if (rest_.find('\n') != std::string::npos) break;
      if (rest_.size() > kLongestRow)
        throw Error(formatted("{}, line {}: a row is longer than 16 MiB, the limit.",
                              path_.string(), line_));
    }
    if (line_ == 1 && rest_.starts_with(kByteOrderMark)) rest_.erase(0, kByteOrderMark.size());
    const std::size_t end = more_ ? rest_.rfind('\n') + 1 : rest_.size();
    std::string lines = std::exchange(rest_, rest_.substr(end));
    lines.resize(end);
    line_ += countLines(lines);
    return lines;
  }
  std::uint64_t line() const { return line_; }
  double fractionRead() const { return file_.fractionRead(); }

 private:
  std::filesystem::path path_;
  DecodedFile file_;
  std::string rest_;
  bool more_ = true;
  std::uint64_t line_ = 1;
};

/// Its columns are the keys of the first rows, and of as many more as it takes to find those named.
class JsonSource final : public Source {
 public:
  JsonSource(const std::filesystem::path& path, const Spec& spec)
      : lines_(path, spec.dialect.encoding) {
    facts_ = {path, "JSON Lines"};
    KeyPlaces known;
    Flattener parser([&](const std::string& key, std::string_view /*text*/) {
      if (!known.try_emplace(key, keys_.size()).second) return;
      if (keys_.size() == kMostColumns)
        throw Error(formatted("{}: a table can have at most {} keys.", path.string(),
                              formatCount(kMostColumns)));
      keys_.push_back(key);
      facts_.columns.push_back({key, ColumnType::Typed});
    });
    const auto isKnown = [&](const std::string& name) { return lookUp(name).has_value(); };
    JsonLines scan(path, spec.dialect.encoding);
    for (std::string text = scan.take(); !text.empty(); text = scan.take()) {
      for (std::string_view rest = text; !rest.empty();)
        parseObject(parser, trimmed(io::takeLine(rest)));
      if (std::ranges::all_of(columnsUsed(spec), isKnown)) break;
    }
    if (keys_.empty())
      throw Error(path.string() + " is JSON, but no line is an object with single values.");
    facts_.columns = uniquelyNamed(std::move(facts_.columns));
  }

  std::unique_ptr<Batch> next(std::span<const std::size_t> wanted) override {
    if (wanted_.empty()) {
      for (const std::size_t column : wanted) wanted_[keys_[column]] = column;
    }
    const std::uint64_t line = lines_.line();
    std::string text = lines_.take();
    return text.empty() ? nullptr : std::make_unique<JsonBatch>(std::move(text), line, wanted_);
  }
  double fractionRead() const override { return lines_.fractionRead(); }

 private:
  JsonLines lines_;
  std::vector<std::string> keys_;
  KeyPlaces wanted_;
};

}  // namespace

std::unique_ptr<Source> openJsonLines(const std::filesystem::path& path, const Spec& spec) {
  return std::make_unique<JsonSource>(path, spec);
}

}  // namespace fibra::table
