#include "fibra/table/source.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cell_text.hpp"
#include "fibra/table/preview.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kParquetMark = "PAR1";

std::string firstBytes(const fs::path& path) {
  std::string bytes(4, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// Gives Arrow's failures the file's name.
template <class Call>
auto inParquet(const fs::path& path, Call call) {
  try {
    return call();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(formatted("{}: this Parquet file is damaged, or past Fibra's limits. ({})",
                          path.string(), error.what()));
  }
}

class ParquetBatch final : public Batch {
 public:
  ParquetBatch(const fs::path& path, std::unique_ptr<Grid> grid, std::uint64_t rowsBefore)
      : path_(path), grid_(std::move(grid)), rowsBefore_(rowsBefore) {}

  std::size_t rows() const override { return grid_->rows(); }
  void read(std::size_t column, Cells& cells) override {
    inParquet(path_, [&] { grid_->read(column, cells); });
  }
  std::string place(std::size_t row) const override {
    return formatted("row {}", rowsBefore_ + row + 1);
  }

 private:
  const fs::path& path_;
  std::unique_ptr<Grid> grid_;
  std::uint64_t rowsBefore_;
};

class ParquetSource final : public Source {
 public:
  ParquetSource(const fs::path& path, const ArrowModule& arrow)
      : file_(inParquet(path, [&] { return arrow.openParquet(path); })) {
    facts_ = {path, "Parquet", uniquelyNamed(file_->columns())};
    if (facts_.columns.empty())
      throw Error(formatted("{} has no column of single values.", path.string()));
  }

  std::unique_ptr<Batch> next(std::span<const std::size_t> wanted) override {
    std::unique_ptr<Grid> grid = inParquet(facts_.path, [&] {
      std::unique_ptr<Grid> rows = file_->next(wanted);
      if (rows || rowsRead_ == file_->rows()) return rows;
      throw Error(formatted("It declares {} rows, and holds {}.", formatCount(file_->rows()),
                            formatCount(rowsRead_)));
    });
    if (!grid) return nullptr;
    const std::uint64_t before = rowsRead_;
    rowsRead_ += grid->rows();
    return std::make_unique<ParquetBatch>(facts_.path, std::move(grid), before);
  }

  double fractionRead() const override {
    return static_cast<double>(rowsRead_) / static_cast<double>(std::max(file_->rows(), rowsRead_));
  }

 private:
  std::unique_ptr<ParquetFile> file_;
  std::uint64_t rowsRead_ = 0;
};

std::string unnamed(std::size_t position) { return formatted("column {}", position + 1); }

}  // namespace

std::size_t Source::find(const std::string& column) const {
  const std::vector<Column>& columns = facts_.columns;
  if (const auto exact = std::ranges::find(columns, column, &Column::name); exact != columns.end())
    return exact - columns.begin();

  const std::string wanted = folded(column);
  std::vector<std::size_t> matches;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (folded(columns[k].name) == wanted) matches.push_back(k);
  }
  if (matches.size() == 1) return matches[0];
  constexpr std::size_t kNamesShown = 30;
  std::string names;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (wanted == std::to_string(k + 1) || wanted == unnamed(k)) return k;
    if (k < kNamesShown) names += formatted("{}\"{:.60}\"", k == 0 ? "" : ", ", columns[k].name);
  }
  std::string message = formatted("{} has {} \"{}\". Its columns are {}{}.", facts_.path.string(),
                                  matches.empty() ? "no column" : "several columns like", column,
                                  names, columns.size() > kNamesShown ? " and more" : "");
  if (facts_.delimiter == 0) message += " Lists, structures and pandas' periods are left out.";
  if (column.find(':') != std::string::npos)
    message += " A bin is year, month, week, day, hour, hour-of-day, weekday, log10 or width=N.";
  for (const std::string& note : facts_.notes) message += "\n" + note;
  throw Error(message);
}

std::unique_ptr<Source> openSource(const fs::path& path, const Spec& spec) {
  std::error_code problem;
  if (!fs::is_regular_file(path, problem)) {
    throw Error(
        formatted("{}: cannot be opened: {}.", path.string(),
                  problem ? problem.message() : "a table must be a file, not a folder or a pipe"));
  }
  const std::string mark = firstBytes(path);
  if (mark == kParquetMark) return std::make_unique<ParquetSource>(path, arrowModule());
  if (mark == "PK\3\4" || mark == "\xD0\xCF\x11\xE0") {
    throw Error(formatted(
        "{} is a workbook or an archive. Save the sheet as CSV (UTF-8), or unpack the archive, and "
        "import that file.",
        path.string()));
  }
  return openCsv(path, spec);
}

std::vector<Column> uniquelyNamed(std::vector<Column> columns) {
  std::map<std::string, int> uses;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    std::string& name = columns[k].name;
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

bool looksLikeTable(const fs::path& path) {
  static constexpr std::array kExtensions{".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"};
  const fs::path name = lowerCase(path.filename().string());
  const fs::path extension = (name.extension() == ".gz" ? name.stem() : name).extension();
  std::error_code unreachable;
  return std::ranges::count(kExtensions, extension.string()) > 0 ||
         (fs::is_regular_file(path, unreachable) && firstBytes(path) == kParquetMark);
}

}  // namespace fibra::table
