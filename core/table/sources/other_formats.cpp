#include "fibra/table/sources/other_formats.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "fibra/base/formatted.hpp"
#include "fibra/io/read.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kConvert = "Convert it to CSV or Parquet, and import that file.";
constexpr std::string_view kOpen = "Open it instead, or give it to another command, such as info.";
constexpr std::string_view kUnpack = "Unpack it, or pack it with gzip.";
constexpr std::string_view kSave =
    "Save the sheet as CSV (UTF-8), or unpack the archive, and import that file.";

struct Format {
  std::string_view start;
  std::string_view name;
  std::string_view advice = kConvert;
};

constexpr auto kFormats = std::to_array<Format>({
    {"PK\3\4", "a workbook or an archive", kSave},
    {"\xD0\xCF\x11\xE0", "a workbook or an archive", kSave},
    {"\x28\xB5\x2F\xFD", "packed with Zstandard", kUnpack},
    {"\xFD\x37zXZ", "packed with xz", kUnpack},
    {"BZh91AY", "packed with bzip2", kUnpack},
    {"PAR1\x15", "a gzipped Parquet file", "Unpack it."},
    {"ARROW1", "an Arrow (Feather) file"},
    {"SQLite format 3", "an SQLite database"},
    {"Obj\1", "an Avro file"},
    {"RDX3\n", "an R data file"},
    {"X\n\0\0\0"sv, "an R data file"},
    {"CDF\1", "a netCDF-3 file"},
    {"CDF\2", "a netCDF-3 file"},
    {"CDF\5", "a netCDF-3 file"},
    {"\x89HDF", "an HDF5 file", kOpen},
    {"\x93NUMPY", "a NumPy array", kOpen},
    {"MATLAB 5.0 MAT", "a MATLAB file", kOpen},
    {"MATLAB 7.3 MAT", "a MATLAB file", kOpen},
    {"%%MatrixMarket", "a Matrix Market file", kOpen},
    {"<?xml", "XML"},
    {"<!DOCTYPE", "HTML or XML"},
    {"<!doctype", "HTML or XML"},
    {"<html", "HTML"},
});

std::string_view skipBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// Empty if it is not.
std::string_view kindOfJson(std::string_view text, std::string_view line) {
  if (text.empty()) return {};
  const std::string_view inside = skipBlanks(text.substr(1));
  const bool object = text[0] == '{' && inside.starts_with('"');
  const bool list = text[0] == '[' && inside.find_first_of("{[\"") == 0;
  if (!object && !list) return {};
  return object && line.ends_with('}') ? "JSON Lines" : "JSON";
}

/// host - user [17/May/2015:10:05:01 +0000] "GET …
bool isAccessLog(std::string_view line) {
  const std::size_t open = line.find(" [");
  const std::size_t close = line.find("] \"", open);
  return close != kNone && line.find_first_of("\t;|\"") > open &&
         timeReadings(line.substr(open + 2, close - open - 2)).possible != 0;
}

/// Parted by runs of spaces outside quotes.
std::vector<std::string_view> wordsOf(std::string_view line) {
  std::vector<std::string_view> words;
  while (!(line = skipBlanks(line)).empty()) {
    const std::size_t end = line.find(' ', line[0] == '"' ? line.find('"', 1) : 0);
    line.remove_prefix(words.emplace_back(line.substr(0, end)).size());
  }
  return words;
}

}  // namespace

void refuseFolder(const fs::path& path) {
  std::string_view kind = "a folder. Name the tables in it";
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, unreadable)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("matrix.mtx"))
      kind = "a 10x Genomics folder, which Fibra does not import. Open its matrix.mtx instead";
    if (name.find('=') != kNone && entry.is_directory(unreadable)) {
      kind =
          "a folder of Hive partitions, which Fibra does not import. Name the files in it; the "
          "columns in the folders' names are then left out";
    }
  }
  throw Error(formatted("{} is {}.", path.string(), kind));
}

void refuseOtherFormats(const fs::path& path, std::string_view text, const Dialect& dialect) {
  const auto refuse = [&](std::string_view name, std::string_view advice = kConvert) {
    throw Error(
        formatted("{} is {}, which Fibra does not import. {}", path.string(), name, advice));
  };
  for (const Format& format : kFormats) {
    if (text.starts_with(format.start)) refuse(format.name, format.advice);
  }
  // Version 4 has no mark of its own.
  if (path.extension() == ".mat" && text.find('\0') < 4) refuse("a MATLAB 4 file");
  text = skipBlanks(text);
  const std::string_view line = cleaned(text.substr(0, text.find_first_of("\r\n")));
  if (const std::string_view json = kindOfJson(text, line); !json.empty()) refuse(json);
  // One who says where the table starts, or what parts it, knows the file.
  const std::string_view head = text.substr(0, 1024);
  if (head.starts_with('#') && !dialect.skip) {
    if (head.starts_with("#separator ") || head.find("#fields\t") != kNone) refuse("a Zeek log");
    if (head.find("#Fields: ") != kNone) refuse("a web server's access log (W3C)");
  }
  if (!dialect.delimiter && isAccessLog(line)) refuse("a web server's access log");
}

void refuseUnpartedColumns(std::span<const std::string_view> lines) {
  const auto all = [&](auto holds) { return std::ranges::all_of(lines, holds); };
  // An IPv6 address has :: once at most.
  if (all([](std::string_view line) { return line.find("::") + 1 < line.rfind("::") + 1; })) {
    throw Error(
        "its fields are parted by \"::\", as in MovieLens, which Fibra does not import. Replace "
        "that by a tab.");
  }
  const std::span body = lines.subspan(lines.size() > 1 ? 1 : 0);
  const auto isOneValue = [](std::string_view line) {
    return numberReadings(line).possible != 0 ||
           (timeReadings(line).possible != 0 && line.find_first_not_of("0123456789. ") != kNone);
  };
  const std::size_t width = wordsOf(body[0]).size();
  const auto isRow = [&](std::string_view line) {
    const std::vector<std::string_view> words = wordsOf(line);
    return words.size() == width && std::ranges::any_of(words, [](std::string_view word) {
             return word[0] == '"' || plainNumber(word);
           });
  };
  const std::size_t headings = wordsOf(lines[0]).size();
  if (width < 2 || headings < 2 || headings + 1 < width || !std::ranges::all_of(body, isRow) ||
      std::ranges::all_of(body, isOneValue))
    return;
  if (!all([](std::string_view line) { return line.find("  ") == kNone; })) {
    throw Error(
        "its columns are aligned with spaces, which Fibra does not import. Part them by commas or "
        "tabs.");
  }
  throw NeedsChoice(
      formatted("its fields seem to be parted by spaces{}. Say whether they are.",
                headings < width ? ", with row names as R's write.table has them" : ""),
      "delimiter", {{"space", "Spaces part the fields"}, {"comma", "It has one column"}});
}

}  // namespace fibra::table
