#include "fibra/table/sources/other_formats.hpp"

#include <algorithm>
#include <array>

#include "fibra/base/formatted.hpp"
#include "fibra/io/read.hpp"

namespace fibra::table {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::string_view kConvert = "Convert it to CSV or Parquet, and import that file.";
constexpr std::string_view kOpen = "Open it instead, or give it to another command, such as info.";
constexpr std::string_view kUnpack = "Unpack it, or pack it with gzip.";
constexpr std::string_view kSave = "Save it as .xlsx without a password, or as CSV (UTF-8).";

struct Format {
  std::string_view start;
  std::string_view name;
  std::string_view advice = kConvert;
};

constexpr auto kFormats = std::to_array<Format>({
    {"\xD0\xCF\x11\xE0", "an .xls workbook, or one with a password", kSave},
    {"\x28\xB5\x2F\xFD", "packed with Zstandard", kUnpack},
    {"\xFD\x37zXZ", "packed with xz", kUnpack},
    {"BZh91AY", "packed with bzip2", kUnpack},
    {"PAR1\x15", "a gzipped Parquet file", "Unpack it."},
    {"ARROW1", "an Arrow (Feather) file"},
    {"SQLite format 3", "an SQLite database"},
    {"Obj\1", "an Avro file"},
    {"RDX3\n", "an R data file"},
    {"X\n\0\0\0"sv, "an R data file"},
    {"CDF\1", "a netCDF-3 file", kOpen},
    {"CDF\2", "a netCDF-3 file", kOpen},
    {"CDF\5", "a netCDF-3 file", kOpen},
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

}  // namespace

void refuseOtherFormats(const fs::path& path, std::string_view text) {
  const auto refuse = [&](std::string_view name, std::string_view advice = kConvert) {
    throw Error(
        formatted("{} is {}, which Fibra does not import. {}", path.string(), name, advice));
  };
  for (const Format& format : kFormats) {
    if (text.starts_with(format.start)) refuse(format.name, format.advice);
  }
  // Version 4 has no mark of its own.
  if (path.extension() == ".mat" && text.find('\0') < 4) refuse("a MATLAB 4 file", kOpen);
  const auto skipBlanks = [](std::string_view rest) {
    return rest.substr(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  };
  text = skipBlanks(text);
  if (text.find_first_of("{[") == 0 && skipBlanks(text.substr(1)).find_first_of("{[\"") == 0)
    refuse("JSON", "Write one object on each line (JSON Lines), as jq -c '.[]' does.");
}

}  // namespace fibra::table
