#include "fibra/table/sources/source.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/preview.hpp"
#include "fibra/table/sources/other_formats.hpp"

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

}  // namespace

std::size_t Source::find(const std::string& column) const {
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
  if (fs::is_directory(path, problem)) refuseFolder(path);
  if (!fs::is_regular_file(path, problem)) {
    throw Error(formatted("{}: cannot be opened: {}.", path.string(),
                          problem ? problem.message() : "a table must be a file, not a pipe"));
  }
  return firstBytes(path) == kParquetMark ? openParquet(path) : openCsv(path, spec);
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

bool looksLikeTable(const fs::path& path) {
  static constexpr std::array kExtensions{".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"};
  const fs::path name = lowerCase(path.filename().string());
  const fs::path extension = (name.extension() == ".gz" ? name.stem() : name).extension();
  std::error_code unreachable;
  return std::ranges::count(kExtensions, extension.string()) > 0 ||
         (fs::is_regular_file(path, unreachable) && firstBytes(path) == kParquetMark);
}

}  // namespace fibra::table
