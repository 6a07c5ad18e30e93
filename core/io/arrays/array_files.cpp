#include "fibra/io/arrays/array_files.hpp"

#include <fstream>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/netcdf_modes.hpp"
#include "fibra/io/binary/byte_input.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/hdf5/items.hpp"
#include "fibra/io/labels/distinct_labels.hpp"
#include "fibra/io/labels/tenx_labels.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kImportHint =
    "To make a tensor from a table, use Import table in the window, or fibra-cli import.";

enum class Container { None, Zip, NetCdf3, Mat4, Mat5, Mat73, Hdf5 };

/// A MAT file has 116 bytes of text, 8 of an offset, then its version and byte order.
Container containerOf(const fs::path& path, const std::string& start) {
  using namespace std::string_view_literals;
  const std::string version = start.size() == 128 ? start.substr(124) : "";
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return Container::Zip;
  if (start.starts_with("CDF\1") || start.starts_with("CDF\2") || start.starts_with("CDF\5"))
    return Container::NetCdf3;
  if (io::isMat4(start)) return Container::Mat4;
  if (version == "\0\1IM"sv || version == "\1\0MI"sv) return Container::Mat5;
  if (version == "\0\2IM"sv || version == "\2\0MI"sv) return Container::Mat73;
  if (start.starts_with("MATLAB 5.0 MAT-file")) return Container::Mat5;
  return start.starts_with("\x89HDF") || io::Hdf5File::isHdf5(path) ? Container::Hdf5
                                                                    : Container::None;
}

void readContainer(io::ArrayReader& reader, Container container) {
  if (std::ifstream(reader.path(), std::ios::binary).get() == 0x1F)
    throw io::BadLine("this format cannot be read while it is gzipped. Unpack it with gunzip.");
  io::Catalogue catalogue(reader, container == Container::Zip       ? io::zipContents(reader)
                                  : container == Container::NetCdf3 ? io::netCdf3Contents(reader)
                                  : container == Container::Mat4    ? io::mat4Contents(reader)
                                  : container == Container::Mat5
                                      ? io::mat5Contents(reader)
                                      : io::hdf5Contents(reader, container == Container::Mat73));
  if (container == Container::Zip) {
    io::catalogueNpz(catalogue);
  } else if (container == Container::Hdf5) {
    io::catalogueBinsparse(catalogue);
    io::catalogueHdf5(catalogue);
  } else if (container == Container::NetCdf3) {
    catalogue.addDenseArrays("netCDF-3", [&](const std::string& name, const Shape& shape) {
      return io::modesOfDimensions(catalogue, name, shape);
    });
  } else {
    io::catalogueMatlab(catalogue);
  }
  catalogue.readChosen();
  io::makeLabelsDistinct(reader.result());
}

ReadResult readOtherFile(const fs::path& path, const ReadOptions& options, const Job& job) {
  try {
    ReadResult result = io::readPlainFile(path, options, job);
    if (!options.array.empty())
      result.warnings.emplace_back("The file has no named arrays, so \"Array\" had no effect.");
    return result;
  } catch (const NeedsChoice&) {
    throw;
  } catch (const Error& error) {
    const std::string extension =
        lowerCase((path.extension() == ".gz" ? path.stem() : path).extension().string());
    std::error_code unreachable;
    if ((extension != ".csv" && extension != ".tsv") || !fs::exists(path, unreachable)) throw;
    throw Error(formatted("{} {}", error.what(), kImportHint));
  }
}

}  // namespace

ReadResult readFile(const fs::path& path, const ReadOptions& options, const Job& job) {
  if (const auto matrix = io::matrixInFolder(path)) return readFile(*matrix, options, job);
  if (std::error_code unreachable; fs::is_directory(path, unreachable))
    throw Error(formatted("{}: it is a folder, and not a 10x one. {}", path.string(), kImportHint));
  const std::string start = io::startOfFile(path, 128);
  if (start.starts_with("PAR1"))
    throw Error(formatted("{}: it is a Parquet table. {}", path.string(), kImportHint));
  if (start.starts_with("\xD0\xCF\x11\xE0"))
    throw Error(
        formatted("{}: it is an .xls workbook. Save it as .xlsx. {}", path.string(), kImportHint));
  const Container container = containerOf(path, start);
  if (container == Container::None) return readOtherFile(path, options, job);
  const TraceScope scope(job.trace, {.name = "Read file", .bytes = fs::file_size(path)});
  return io::readArrays(path, options, job,
                        [&](io::ArrayReader& reader) { readContainer(reader, container); });
}

void writeBinsparse(const SparseTensor& tensor, const fs::path& path, const Job& job) {
  replaceFile(path, [&](const fs::path& sibling) {
    job.report({.activity = "Writing"});
    try {
      io::Hdf5File file(sibling, io::Hdf5File::Access::Create);
      io::writeTensorGroup(file, ".", tensor, job);
      file.flush();
    } catch (const io::Hdf5Error& error) {
      throw Error(formatted("Cannot write {}: {}", path.string(), error.what()));
    }
  });
}

}  // namespace fibra
