#include "fibra/io/binary/byte_input.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

static_assert(std::endian::native == std::endian::little);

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
void convert(const char* bytes, std::size_t stride, std::span<double> values) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    T value{};
    std::memcpy(&value, bytes + k * stride, sizeof(T));
    values[k] = static_cast<double>(value);
  }
}

template <class T>
constexpr NumberType typeOf(std::string_view code, const char* name) {
  return {code, name, sizeof(T), &convert<T>};
}

}  // namespace

std::string ByteInput::take(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(count == 0 ? 0 : read(bytes.data(), count));
  return bytes;
}

std::string ByteInput::need(std::size_t count, std::string_view what) {
  std::string bytes = take(count);
  if (bytes.size() < count) {
    throw BadLine(formatted("it ends before {}. Copy or save it again.", what));
  }
  return bytes;
}

std::uint64_t ByteInput::whole(std::size_t bytes, std::string_view what) {
  std::uint64_t number = 0;
  std::memcpy(&number, need(bytes, what).data(), bytes);
  return number;
}

FileBytes::FileBytes(const std::filesystem::path& path)
    : file_(gzopen(path.string().c_str(), "rb"), gzclose) {
  if (!file_) throw BadLine("it cannot be opened.");
}

std::size_t FileBytes::read(char* bytes, std::size_t count) {
  const std::size_t found = gzfread(bytes, 1, count, file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (found < count && status != Z_OK) {
    throw BadLine("the compressed data is damaged or cut short.");
  }
  return found;
}

std::string startOfFile(const std::filesystem::path& path, std::size_t count) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return {};
  try {
    return FileBytes(path).take(count);
  } catch (const BadLine&) {
    return {};
  }
}

const NumberType* numberType(std::string_view code) {
  static constexpr std::array kTypes{
      typeOf<double>("f8", "float64"),     typeOf<float>("f4", "float32"),
      typeOf<Half>("f2", "float16"),       typeOf<std::uint8_t>("b1", "bool"),
      typeOf<std::int8_t>("i1", "int8"),   typeOf<std::uint8_t>("u1", "uint8"),
      typeOf<std::int16_t>("i2", "int16"), typeOf<std::uint16_t>("u2", "uint16"),
      typeOf<std::int32_t>("i4", "int32"), typeOf<std::uint32_t>("u4", "uint32"),
      typeOf<std::int64_t>("i8", "int64"), typeOf<std::uint64_t>("u8", "uint64")};
  const auto type = std::ranges::find(kTypes, code, &NumberType::code);
  return type == kTypes.end() ? nullptr : &*type;
}

void streamNumbers(ByteInput& input, const Packing& packing, std::uint64_t count,
                   const NumberSink& sink) {
  constexpr std::uint64_t kChunkValues = 1 << 13;
  const std::size_t width = packing.type->bytes;
  const std::string wanted = "all of its " + formatCount(count, "value", "values");
  std::vector<double> values;
  for (std::uint64_t first = 0; first < count; first += kChunkValues) {
    values.resize(std::min(kChunkValues, count - first));
    std::string bytes = input.need(values.size() * packing.parts * width, wanted);
    if (packing.bigEndian) swapBytes(bytes, width);
    packing.type->convert(&bytes[packing.part * width], packing.parts * width, values);
    sink(first, values);
  }
}

void swapBytes(std::string& bytes, std::size_t width) {
  for (std::size_t k = 0; k + width <= bytes.size(); k += width) {
    std::ranges::reverse(std::span(bytes).subspan(k, width));
  }
}

}  // namespace fibra::io
