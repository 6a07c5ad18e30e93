#include "fibra/table/sources/parts.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/binary/byte_input.hpp"
#include "fibra/io/labels/tenx_labels.hpp"
#include "fibra/io/read.hpp"
#include "fibra/table/preview.hpp"
#include "fibra/table/sources/line_formats.hpp"
#include "fibra/table/workbook/book.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFiles = 100'000;
constexpr std::size_t kDeepestKeys = 16;

std::string extensionOf(const fs::path& path) {
  const fs::path name = lowerCase(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

bool isNamedAsTable(const fs::path& path) {
  static const std::set<std::string> kExtensions{".csv", ".tsv", ".tab",   ".xlsx",   ".xlsm",
                                                 ".xls", ".ods", ".jsonl", ".ndjson", ".log"};
  return kExtensions.contains(extensionOf(path));
}

/// Hive writes odd characters as %2F, and has a name of its own for a null.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t k = 0; k < text.size() && text != "__HIVE_DEFAULT_PARTITION__"; ++k) {
    unsigned char byte = 0;
    const bool escape =
        text[k] == '%' && k + 2 < text.size() &&
        std::from_chars(&text[k + 1], &text[k + 1] + 2, byte, 16).ptr == &text[k + 1] + 2;
    plain += escape ? static_cast<char>(byte) : text[k];
    k += escape ? 2 : 0;
  }
  return plain;
}

/// Where nothing is named as a table, the files with the commonest extension are the tables.
void addFolder(const Part& folder, std::vector<Part>& parts, std::vector<fs::path>& leftOut) {
  std::vector<fs::path> files;
  std::multiset<std::string> extensions;
  std::error_code problem;
  std::vector<fs::path> members(fs::directory_iterator(folder.path, problem), {});
  if (problem)
    throw Error(formatted("{}: cannot be opened: {}.", folder.path.string(), problem.message()));
  std::ranges::sort(members);
  for (const fs::path& path : members) {
    const std::string name = path.filename().string();
    const std::size_t sign = name.find('=');
    if (sign != std::string::npos && fs::is_directory(path) && folder.keys.size() < kDeepestKeys) {
      Part inner{.path = path, .keys = folder.keys};
      inner.keys.emplace_back(unescaped(name.substr(0, sign)), unescaped(name.substr(sign + 1)));
      addFolder(inner, parts, leftOut);
    } else if (name.starts_with('.') || name.starts_with("~$") ||
               (name.starts_with('_') && !isNamedAsTable(path))) {
      continue;
    } else if (!fs::is_regular_file(path) || lowerCase(name).starts_with("readme") ||
               extensionOf(path) == ".fibra") {
      leftOut.push_back(path);
    } else {
      files.push_back(path);
      extensions.insert(extensionOf(path));
    }
    if (parts.size() + files.size() > kMostFiles)
      throw Error(formatted("{} holds over {} files, the limit.", folder.path.string(),
                            formatCount(kMostFiles)));
  }
  std::string commonest;
  std::size_t most = 0;
  for (auto each = extensions.begin(); each != extensions.end();
       each = extensions.upper_bound(*each)) {
    if (extensions.count(*each) > most) most = extensions.count(commonest = *each);
  }
  const auto named = static_cast<std::size_t>(std::ranges::count_if(files, looksLikeTable));
  for (const fs::path& path : files) {
    if (looksLikeTable(path) || (most > named && extensionOf(path) == commonest)) {
      parts.push_back({path, {}, stemOf(path), folder.keys});
    } else {
      leftOut.push_back(path);
    }
  }
}

/// `alone`: it is the only file, so that its sheets can be the files of a mode.
std::vector<Part> sheetsOf(const Part& file, const Spec& spec, bool alone) {
  const Book book(file.path);
  const std::string& wanted = spec.dialect.sheet;
  const bool all =
      wanted == kEverySheet || (wanted.empty() && alone && !spec.shaping.filesAs.empty());
  std::vector<Part> parts;
  std::vector<NeedsChoice::Option> options;
  std::string names;
  for (const Book::Sheet& sheet : book.sheets()) {
    const bool named = lowerCase(sheet.name) == lowerCase(wanted);
    if (!named && (sheet.hidden || book.isEmpty(sheet))) continue;
    options.push_back({sheet.name, sheet.name});
    names += formatted("{}\"{}\"", names.empty() ? "" : ", ", sheet.name);
    if (named || all || wanted.empty())
      parts.push_back({file.path, sheet.name,
                       !all    ? file.label
                       : alone ? sheet.name
                               : file.label + ' ' + sheet.name,
                       file.keys});
  }
  if (options.empty()) throw Error(file.path.string() + ": every sheet is empty or hidden.");
  if (all || parts.size() == 1) return parts;
  constexpr std::size_t kMostOptions = 7;
  options.resize(std::min(options.size(), kMostOptions));
  options.push_back({std::string(kEverySheet), "All the sheets"});
  throw NeedsChoice(
      formatted("{} has {}the sheets {}. Name one, or * for all.", file.path.string(),
                wanted.empty() ? "" : formatted("no sheet \"{}\", but ", wanted), names),
      "sheet", std::move(options));
}

}  // namespace

std::string stemOf(const fs::path& path) {
  std::error_code unreachable;
  if (fs::is_directory(path, unreachable))
    return (fs::absolute(path) / "").lexically_normal().parent_path().filename().string();
  return (lowerCase(path.extension().string()) == ".gz" ? path.stem() : path).stem().string();
}

bool looksLikeTable(const fs::path& path) {
  std::error_code unreachable;
  if (fs::is_directory(path, unreachable)) return !io::matrixInFolder(path);
  const std::string start = io::startOfFile(path, 4096);
  return isNamedAsTable(path) || start.starts_with("PAR1") || isJsonLines(start) ||
         logFormatOf(start, {});
}

std::vector<Part> partsOf(const Spec& spec, std::vector<std::string>& notes) {
  if (spec.files.empty()) throw Error("Name a table to import.");
  std::vector<Part> files;
  std::vector<fs::path> leftOut;
  for (const fs::path& path : spec.files) {
    std::error_code problem;
    if (fs::is_regular_file(path, problem)) {
      files.push_back({path, {}, stemOf(path)});
    } else if (!fs::is_directory(path, problem)) {
      throw Error(formatted("{}: cannot be opened: {}.", path.string(),
                            problem ? problem.message() : "a table must be a file, not a pipe"));
    } else if (io::matrixInFolder(path)) {
      throw Error(path.string() + " is a 10x Genomics folder, and no table. Open it instead.");
    } else {
      const std::size_t before = files.size();
      addFolder({path}, files, leftOut);
      if (files.size() == before) throw Error(path.string() + " is a folder without tables.");
    }
  }
  if (!leftOut.empty()) {
    notes.push_back(formatted(
        "{}{} not taken for a table.", leftOut[0].filename().string(),
        leftOut.size() == 1 ? " was"
                            : formatted(" and {} more were", formatCount(leftOut.size() - 1))));
  }
  std::vector<Part> parts;
  for (const Part& file : files) {
    for (Part& part :
         Book::isOne(file.path) ? sheetsOf(file, spec, files.size() == 1) : std::vector{file})
      parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace fibra::table
