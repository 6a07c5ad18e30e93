#include "fibra/io/binary/npy.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/binary/array_reader.hpp"
#include "fibra/io/binary/npy_header.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/io/text/text_output.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra::io {
namespace {

constexpr std::size_t kChunkValues = 1 << 16;
constexpr std::size_t kLongestHeader = 1 << 20;
/// Sparse data is written with its zeros only up to this size.
constexpr std::uint64_t kMostFilledBytes = std::uint64_t{4} << 30;

NpyHeader readHeader(ByteInput& file) {
  const std::string start = file.need(kNpyMagic.size() + 2, "its header");
  if (!start.starts_with(kNpyMagic)) throw BadLine("it is not a NumPy array.");
  const int version = static_cast<unsigned char>(start[kNpyMagic.size()]);
  if (version < 1 || version > 3) {
    throw BadLine(formatted("it is of .npy version {}, and Fibra reads 1 to 3.", version));
  }
  const std::uint64_t length = file.whole(version == 1 ? 2 : 4, "its header");
  if (length > kLongestHeader) throw BadLine("its header is too long. The file is damaged.");
  return parseNpyHeader(file.need(length, "the end of its header"));
}

/// Each text fills `units` bytes, or code points of 4 bytes, and is padded with zeros.
void streamTexts(ByteInput& file, std::uint64_t count, std::size_t units, std::size_t unitBytes,
                 bool bigEndian, const TextSink& sink) {
  for (std::uint64_t k = 0; k < count; ++k) {
    std::string bytes = file.need(units * unitBytes, "all of its texts");
    if (bigEndian) swapBytes(bytes, unitBytes);
    bytes.resize((bytes.find_last_not_of('\0') + unitBytes) / unitBytes * unitBytes);
    sink(unitBytes == 1 ? bytes : utf8From(bytes, unitBytes));
  }
}

}  // namespace

StoredArray describeNpy(const ByteOpener& open, const std::function<void()>& onSurplus) {
  const NpyHeader header = readHeader(*open());
  StoredArray array{.kind = StoredArray::Kind::Unreadable,
                    .sizes = header.sizes,
                    .firstModeFastest = header.firstModeFastest};
  const bool bigEndian = header.type.starts_with('>');
  const std::string code =
      header.type.substr(std::min(header.type.find_first_not_of("<>|="), header.type.size()));
  const bool isText = code.starts_with('U') || code.starts_with('S');
  array.problem = formatted(
      "holds {} of the type {}, which Fibra does not read. Save an array as float64, or a sparse "
      "matrix with scipy.sparse.save_npz.",
      code.starts_with('O') ? "Python objects"
      : isText              ? "text"
                            : "values",
      excerpt(header.type));
  if (code.starts_with('[')) {
    array.problem = "holds records with named fields. Save one plain array of numbers.";
  }
  // Reading to the end also has the checksum tested.
  const auto readBody = [open, onSurplus](const std::function<void(ByteInput&)>& read) {
    const auto file = open();
    readHeader(*file);
    read(*file);
    if (!file->take(1).empty()) onSurplus();
  };
  const std::uint64_t count = array.count();
  array.complex = code == "c8" || code == "c16";
  if (const NumberType* type = numberType(code == "c8" ? "f4" : code == "c16" ? "f8" : code)) {
    array.kind = StoredArray::Kind::Numbers;
    array.type = array.complex ? formatted("complex{}", 16 * type->bytes) : type->name;
    array.numbers = [=, parts = array.complex ? 2U : 1U](bool imaginary, const NumberSink& sink) {
      readBody([&](ByteInput& file) {
        streamNumbers(file, {type, bigEndian, parts, imaginary ? 1U : 0U}, count, sink);
      });
    };
  } else if (isText) {
    std::size_t units = SIZE_MAX;
    std::from_chars(code.data() + 1, code.data() + code.size(), units);
    if (units > kLongestLabel) return array;
    array.kind = StoredArray::Kind::Texts;
    array.texts = [=](const TextSink& sink) {
      readBody([&](ByteInput& file) {
        streamTexts(file, count, units, code[0] == 'U' ? 4 : 1, bigEndian, sink);
      });
    };
  }
  return array;
}

bool isNpy(const std::filesystem::path& path) {
  return startOfFile(path, kNpyMagic.size()) == kNpyMagic;
}

ReadResult readNpy(const std::filesystem::path& path, const ReadOptions& options, const Job& job) {
  return readArrays(path, options, job, [&](ArrayReader& reader) {
    const StoredArray array = describeNpy(
        [&] { return std::make_unique<FileBytes>(path); },
        [&] { reader.warn("The file goes on after its first array. The rest was not read."); });
    const Shape shape = shapeOf(array);
    reader.expect(array.count());
    reader.report().format = "NumPy, " + array.type;
    reader.finishDense(unlabelledModes(shape), reader.values(array), array.firstModeFastest);
  });
}

void writeNpy(const SparseTensor& tensor, const std::filesystem::path& path, const Job& job,
              double fill) {
  const Shape shape = tensor.shape();
  const std::uint64_t cells = cellsOf(shape);
  const bool full = tensor.isFull();
  if (!full && cells > kMostFilledBytes / sizeof(double)) {
    throw Error(
        formatted("A .npy file holds every cell, and those of {} would take more than {}. "
                  "Write .npz, .mtx, .tns or .fibra.",
                  formatShape(shape), formatBytes(kMostFilledBytes)));
  }
  const auto cellOf = [&](std::size_t e) {
    std::uint64_t cell = 0;
    for (std::size_t n = 0; n < shape.size(); ++n) cell = cell * shape[n] + tensor.indices(n)[e];
    return cell;
  };
  const auto write = [&](TextOutput& output) {
    output.write(npyPreamble("<f8", {shape.begin(), shape.end()}));
    Buffer<double> chunk;
    for (std::size_t first = 0, e = 0; first < cells; first += kChunkValues) {
      job.throwIfStopped();
      job.report({"Writing", static_cast<double>(first) / static_cast<double>(cells)});
      chunk.assign(std::min<std::size_t>(kChunkValues, cells - first), fill);
      for (; e < tensor.entryCount(); ++e) {
        const std::uint64_t place = (full ? e : cellOf(e)) - first;
        if (place >= chunk.size()) break;
        chunk[place] = tensor.values()[e];
      }
      output.write({reinterpret_cast<const char*>(chunk.data()), chunk.size() * sizeof(double)});
    }
  };
  writeTexts(std::array{TextFile{path, write}}, job);
}

}  // namespace fibra::io
