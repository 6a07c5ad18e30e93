#include "fibra/io/npy.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/io/fields.hpp"
#include "fibra/io/npy_header.hpp"
#include "fibra/io/text_output.hpp"

namespace fibra::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kChunkValues = 1 << 16;
constexpr std::size_t kLongestHeader = 1 << 20;
/// Sparse data is written with its zeros only up to this size.
constexpr std::uint64_t kMostFilledBytes = std::uint64_t{4} << 30;

class Bytes {
 public:
  explicit Bytes(const std::filesystem::path& path)
      : file_(gzopen(path.string().c_str(), "rb"), gzclose) {}

  /// Fewer at the end of the file.
  std::string take(std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(gzfread(bytes.data(), 1, count, file_.get()));
    return bytes;
  }

  std::string need(std::size_t count, std::string_view what) {
    std::string bytes = take(count);
    if (bytes.size() < count) {
      throw BadLine(formatted("it ends before {}. Copy or save it again.", what));
    }
    return bytes;
  }

  bool damaged() const {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    return status != Z_OK;
  }

 private:
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double magnitude =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 != 0 ? -magnitude : magnitude;
  }
};

template <class T>
void convert(std::string_view bytes, double* values) {
  for (std::size_t k = 0; k < bytes.size() / sizeof(T); ++k) {
    T value{};
    std::memcpy(&value, &bytes[k * sizeof(T)], sizeof(T));
    values[k] = static_cast<double>(value);
  }
}

struct Type {
  std::string_view code;
  const char* name;
  std::size_t bytes;  ///< Of each of its parts.
  void (*convert)(std::string_view, double*);
  std::size_t parts = 1;
};

template <class T>
constexpr Type typeOf(std::string_view code, const char* name, std::size_t parts = 1) {
  return {code, name, sizeof(T), &convert<T>, parts};
}

const Type& typeFor(const NpyHeader& header) {
  static constexpr std::array kTypes{
      typeOf<double>("f8", "float64"),     typeOf<float>("f4", "float32"),
      typeOf<Half>("f2", "float16"),       typeOf<std::uint8_t>("b1", "bool"),
      typeOf<std::int8_t>("i1", "int8"),   typeOf<std::uint8_t>("u1", "uint8"),
      typeOf<std::int16_t>("i2", "int16"), typeOf<std::uint16_t>("u2", "uint16"),
      typeOf<std::int32_t>("i4", "int32"), typeOf<std::uint32_t>("u4", "uint32"),
      typeOf<std::int64_t>("i8", "int64"), typeOf<std::uint64_t>("u8", "uint64"),
      typeOf<float>("c8", "complex64", 2), typeOf<double>("c16", "complex128", 2)};
  std::string_view code = header.type;
  code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
  const auto* type = std::ranges::find(kTypes, code, &Type::code);
  if (type != kTypes.end()) return *type;
  const char* content = code.starts_with('O')                            ? "Python objects"
                        : code.starts_with('U') || code.starts_with('S') ? "text"
                                                                         : "values";
  throw BadLine(
      formatted("it holds {} of the type {}, which Fibra does not read. Save the array as "
                "float64, or a sparse matrix as Matrix Market.",
                content, excerpt(header.type)));
}

NpyHeader readHeader(Bytes& file) {
  const int version = file.need(kNpyMagic.size() + 2, "its header")[kNpyMagic.size()];
  if (version < 1 || version > 3) {
    throw BadLine(formatted("it is of .npy version {}, and Fibra reads 1 to 3.", version));
  }
  std::uint32_t length = 0;
  const std::string field = file.need(version == 1 ? 2 : 4, "its header");
  std::memcpy(&length, field.data(), field.size());
  if (length > kLongestHeader) throw BadLine("its header is too long. The file is damaged.");
  return parseNpyHeader(file.need(length, "the end of its header"));
}

Buffer<double> readValues(Bytes& file, const NpyHeader& header, const Type& type,
                          const ReadOptions& options, const Job& job) {
  const std::uint64_t cells = cellsOf(header.shape);
  if (cells > availableMemory() / sizeof(double) / (header.firstModeFastest ? 2 : 1)) {
    throw BadLine(formatted("an array of {} does not fit in memory.", formatShape(header.shape)));
  }
  const std::string wanted = "all of its " + formatCount(cells, "value", "values");
  Buffer<double> values(cells);
  Buffer<double> parts(2 * kChunkValues);
  for (std::size_t first = 0; first < cells; first += kChunkValues) {
    job.throwIfStopped();
    job.report({"Reading", static_cast<double>(first) / static_cast<double>(cells)});
    const std::size_t count = std::min<std::size_t>(kChunkValues, cells - first);
    std::string bytes = file.need(count * type.parts * type.bytes, wanted);
    for (std::size_t k = 0; header.type.starts_with('>') && k < bytes.size(); k += type.bytes) {
      std::ranges::reverse(std::span(bytes).subspan(k, type.bytes));
    }
    type.convert(bytes, type.parts == 1 ? &values[first] : parts.data());
    for (std::size_t k = 0; type.parts == 2 && k < count; ++k) {
      values[first + k] = options.complexPart == ComplexPart::Real
                              ? parts[2 * k]
                              : std::hypot(parts[2 * k], parts[2 * k + 1]);
    }
  }
  return values;
}

/// From the first mode varying fastest to the last.
Buffer<double> reversedModes(const Shape& shape, const Buffer<double>& values) {
  Buffer<double> result(values.size());
  parallelBlocks(values.size(), kChunkValues, [&](std::size_t begin, std::size_t end) {
    for (std::size_t cell = begin; cell < end; ++cell) {
      std::size_t source = 0;
      for (std::size_t rest = cell, n = shape.size(); n-- > 0; rest /= shape[n]) {
        source = source * shape[n] + rest % shape[n];
      }
      result[cell] = values[source];
    }
  });
  return result;
}

ReadResult readArray(const std::filesystem::path& path, const ReadOptions& options,
                     const Job& job) {
  Bytes file(path);
  NpyHeader header = readHeader(file);
  const Type& type = typeFor(header);
  ReadResult result;
  if (type.parts == 2) {
    result.warnings.push_back(takeComplexPart(path.string() + ": ", options));
  }
  if (header.shape.empty()) header.shape = {1};
  Buffer<double> values = readValues(file, header, type, options, job);
  if (!file.take(1).empty()) {
    result.warnings.emplace_back("The file goes on after its first array. The rest was not read.");
  }
  if (file.damaged()) throw BadLine("the compressed data is damaged or cut short.");
  if (type.code.ends_with("i8") || type.code.ends_with("u8")) {
    if (std::ranges::any_of(values, [](double value) { return std::abs(value) >= 0x1p53; })) {
      result.warnings.emplace_back("Whole numbers beyond 9e15 were rounded to 16 digits.");
    }
  }
  if (header.firstModeFastest) values = reversedModes(header.shape, values);
  result.report = {formatted("NumPy, {}", type.name), values.size(), 0, 0};
  result.content = std::make_shared<const SparseTensor>(
      SparseTensor::full(unlabelledModes(header.shape), std::move(values)));
  return result;
}

}  // namespace

bool isNpy(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable) &&
         Bytes(path).take(kNpyMagic.size()) == kNpyMagic;
}

ReadResult readNpy(const std::filesystem::path& path, const ReadOptions& options, const Job& job) {
  try {
    return readArray(path, options, job);
  } catch (const BadLine& error) {
    throw Error(formatted("{}: {}", path.string(), error.what()));
  }
}

void writeNpy(const SparseTensor& tensor, const std::filesystem::path& path, const Job& job) {
  const Shape shape = tensor.shape();
  const std::uint64_t cells = cellsOf(shape);
  const bool full = tensor.isFull();
  if (!full && cells > kMostFilledBytes / sizeof(double)) {
    throw Error(
        formatted("A .npy file holds every cell, and those of {} would take more than {}. "
                  "Write .mtx, .tns or .fibra.",
                  formatShape(shape), formatBytes(kMostFilledBytes)));
  }
  const auto cellOf = [&](std::size_t e) {
    std::uint64_t cell = 0;
    for (std::size_t n = 0; n < shape.size(); ++n) cell = cell * shape[n] + tensor.indices(n)[e];
    return cell;
  };
  const auto write = [&](TextOutput& output) {
    output.write(npyPreamble(shape));
    Buffer<double> chunk;
    for (std::size_t first = 0, e = 0; first < cells; first += kChunkValues) {
      job.throwIfStopped();
      job.report({"Writing", static_cast<double>(first) / static_cast<double>(cells)});
      chunk.assign(std::min<std::size_t>(kChunkValues, cells - first), 0);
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
