#include "fibra/table/sources/source.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/workbook/sheet_text.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kParquetMark = "PAR1";

std::string firstBytes(const fs::path& path) {
  std::string bytes(4, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::string unnamed(std::size_t position) { return formatted("column {}", position + 1); }

/// Has columns after the file's own, each with one text in all rows.
class KeyedSource final : public Source {
 public:
  KeyedSource(std::unique_ptr<Source> own,
              const std::vector<std::pair<std::string, std::string>>& keys)
      : own_(std::move(own)), first_(own_->facts().columns.size()) {
    facts_ = own_->facts();
    facts_.madeColumns = keys.size();
    for (const auto& [name, text] : keys) {
      facts_.columns.push_back({name});
      texts_.push_back(text);
    }
  }

  std::unique_ptr<Batch> next(std::span<const std::size_t> wanted) override {
    static constexpr std::size_t kAny = 0;  // Rows are counted by reading a column.
    wanted = wanted.first(std::ranges::lower_bound(wanted, first_) - wanted.begin());
    std::unique_ptr<Batch> rows = own_->next(wanted.empty() ? std::span(&kAny, 1) : wanted);
    return rows ? std::make_unique<Rows>(std::move(rows), *this,
                                         wanted.empty() ? 1 : wanted.back() + 1)
                : nullptr;
  }
  double fractionRead() const override { return own_->fractionRead(); }

 private:
  struct Rows final : Batch {
    Rows(std::unique_ptr<Batch> rows, const KeyedSource& of, std::size_t fields)
        : own(std::move(rows)), source(of), needed(fields) {}

    void parse(std::size_t /*needed*/) override { own->parse(needed); }
    std::size_t rows() const override { return own->rows(); }
    void read(std::size_t column, Cells& cells) override {
      if (column < source.first_) return own->read(column, cells);
      cells.assign(rows(), source.texts_[column - source.first_]);
    }
    bool endsText() const override { return own->endsText(); }
    std::string place(std::size_t row) const override { return own->place(row); }
    std::size_t misfits() const override { return own->misfits(); }
    FirstMisfit firstMisfit() const override { return own->firstMisfit(); }

    std::unique_ptr<Batch> own;
    const KeyedSource& source;
    std::size_t needed;
  };

  std::unique_ptr<Source> own_;
  std::size_t first_;
  std::vector<std::string> texts_;
};

}  // namespace

std::optional<std::size_t> Source::lookUp(const std::string& column) const {
  const std::vector<Column>& columns = facts_.columns;
  if (const auto exact = std::ranges::find(columns, column, &Column::name); exact != columns.end())
    return exact - columns.begin();
  const std::string wanted = folded(column);
  std::vector<std::size_t> matches;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::string name = folded(columns[k].name);
    if (name == wanted || name == wanted + " (1)" || name == wanted + " (2)") matches.push_back(k);
  }
  if (matches.size() == 1 && folded(columns[matches[0]].name) == wanted) return matches[0];
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (wanted == std::to_string(k + 1) || wanted == unnamed(k)) return k;
  }
  return std::nullopt;
}

std::size_t Source::find(const std::string& column) const {
  if (const std::optional found = lookUp(column)) return *found;
  constexpr std::size_t kNamesShown = 30;
  const std::vector<Column>& columns = facts_.columns;
  const std::string wanted = folded(column);
  std::string names;
  bool several = false;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::string name = folded(columns[k].name);
    several = several || name == wanted || name == wanted + " (1)";
    if (k < kNamesShown) names += formatted("{}\"{:.60}\"", k == 0 ? "" : ", ", columns[k].name);
  }
  std::string message = formatted("{} has {} \"{}\". Its columns are {}{}.", facts_.path.string(),
                                  several ? "several columns like" : "no column", column, names,
                                  columns.size() > kNamesShown ? " and more" : "");
  if (facts_.format == "Parquet") message += " Lists, structures and pandas' periods are left out.";
  if (column.find(':') != std::string::npos) message += formatted(" A bin is {}.", kBinsInWords);
  for (const std::string& note : facts_.notes) message += "\n" + note;
  throw Error(message);
}

bool isParquet(const fs::path& path) { return firstBytes(path) == kParquetMark; }

std::unique_ptr<Source> openSource(const Part& part, const Spec& spec) {
  std::unique_ptr<Source> source =
      !part.sheet.empty() ? openTranscript(part.path, transcribeSheet(part.path, part.sheet), spec)
      : isParquet(part.path) ? openParquet(part.path)
                             : openText(part.path, spec);
  auto keys = part.keys;
  if (!spec.shaping.filesAs.empty()) keys.emplace_back(spec.shaping.filesAs, part.label);
  return keys.empty() ? std::move(source) : std::make_unique<KeyedSource>(std::move(source), keys);
}

std::vector<Column> uniquelyNamed(std::vector<Column> columns) {
  std::map<std::string, int> headed;
  for (const Column& column : columns) ++headed[column.name];
  std::map<std::string, int> repeats;
  std::map<std::string, int> uses;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    std::string& name = columns[k].name;
    // None of several keeps the bare heading, which would then pick one by chance.
    if (!name.empty() && headed[name] > 1) name = formatted("{} ({})", name, ++repeats[name]);
    if (name.empty()) name = unnamed(k);
    while (const int earlier = uses[name]++) name = formatted("{} ({})", name, earlier + 1);
  }
  return columns;
}

std::vector<std::string> columnsUsed(const Spec& spec) {
  std::vector<std::string> columns;
  columns.reserve(spec.filters.size() + spec.modes.size() + 1);
  for (const Filter& filter : spec.filters) columns.push_back(filter.column);
  for (const ModeSpec& mode : spec.modes) columns.push_back(mode.column);
  if (!spec.value.empty()) columns.push_back(spec.value);
  return columns;
}

}  // namespace fibra::table
