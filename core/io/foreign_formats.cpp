#include <array>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/binary/byte_input.hpp"
#include "fibra/io/formats.hpp"

namespace fibra::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view name;
  std::string_view advice;
  std::size_t offset = 0;
};

constexpr std::string_view kToArray = "Save its array as .npy, .npz or HDF5.";
constexpr std::string_view kToTable = "Save its table as CSV or Parquet, and import that.";
constexpr std::string_view kUnpack = "Unpack it first.";

constexpr std::array kSignatures{
    Signature{"\x0E\3\x13\1", "an HDF4 file", "Convert it to HDF5, as h4toh5 does."},
    Signature{"GRIB", "a GRIB file", "Convert it to netCDF-4."},
    Signature{"SIMPLE  =", "a FITS file", kToArray},
    Signature{"II*\0"sv, "a TIFF image", kToArray},
    Signature{"MM\0*"sv, "a TIFF image", kToArray},
    Signature{"n+1\0"sv, "a NIfTI image", kToArray, 344},
    Signature{"\x80\2", "a Python pickle", kToArray},
    Signature{"\x80\3", "a Python pickle", kToArray},
    Signature{"\x80\4", "a Python pickle", kToArray},
    Signature{"\x80\5", "a Python pickle", kToArray},
    Signature{"X\n\0\0\0"sv, "an R data file", kToTable},
    Signature{"RDX2\n", "an R data file", kToTable},
    Signature{"RDX3\n", "an R data file", kToTable},
    Signature{"ARROW1", "an Arrow or Feather file", kToTable},
    Signature{"SQLite format 3", "an SQLite database", kToTable},
    Signature{"# Created by Octave", "in Octave's text format", "Save it there with -v7."},
    Signature{"BZh", "compressed by bzip2", kUnpack},
    Signature{"\xFD\x37zXZ", "compressed by xz", kUnpack},
    Signature{"\x28\xB5\x2F\xFD", "compressed by zstd", kUnpack},
    Signature{"ustar", "a tar archive", kUnpack, 257}};

std::string refusal(std::string_view name, std::string_view advice) {
  return formatted("it is {}, which Fibra does not read. {}", name, advice);
}

}  // namespace

void refuseForeignBinary(const std::filesystem::path& path) {
  const std::string start = startOfFile(path, 512);
  const auto refuse = [&](std::string_view name, std::string_view advice) {
    throw Error(formatted("{}: {}", path.string(), refusal(name, advice)));
  };
  for (const auto& [bytes, name, advice, offset] : kSignatures) {
    if (start.size() > offset && start.compare(offset, bytes.size(), bytes) == 0)
      refuse(name, advice);
  }
}

void refuseForeignText(TextInput& input) {
  const std::string comments = input.peekComments();
  if (comments.starts_with("#separator") && comments.find("#fields") != std::string::npos)
    input.fail(0, "it is a Zeek log. Import it as a table.");
  const auto first = input.peekContent();
  if (first && trimmed(first->text).starts_with('{'))
    input.fail(0, "it is JSON or JSON Lines. With an object on each line, import it as a table.");
}

}  // namespace fibra::io
