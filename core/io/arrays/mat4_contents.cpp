#include <array>
#include <cstring>

#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/raw_bytes.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra::io {
namespace {

/// A variable starts with these, in either byte order.
struct Mat4Header {
  std::uint32_t
      type;  ///< Its digits: the byte order, 0, the numbers' type, and 0 for a full matrix.
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t complex;
  std::uint32_t nameBytes;
};

std::optional<Mat4Header> mat4HeaderOf(std::string bytes) {
  Mat4Header header{};
  bytes.resize(sizeof header);
  for (const std::uint32_t byteOrder : {0U, 1U}) {
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.type / 100 == 10 * byteOrder && header.type % 100 / 10 <= 5 &&
        header.type % 10 <= 2 && header.complex <= 1 && header.nameBytes > 1 &&
        header.nameBytes < 100)
      return header;
    swapBytes(bytes, sizeof header.type);
  }
  return std::nullopt;
}

}  // namespace

bool isMat4(std::string_view start) {
  const std::optional header = mat4HeaderOf(std::string(start));
  return header && start.find('\0', sizeof *header) == sizeof *header + header->nameBytes - 1;
}

StoredArrays mat4Contents(ArrayReader& reader) {
  const std::uint64_t size = std::filesystem::file_size(reader.path());
  StoredArrays arrays;
  for (std::uint64_t at = 0; at < size;) {
    reader.job().throwIfStopped();
    RawBytes input(reader.path(), at);
    const std::optional header = mat4HeaderOf(input.need(sizeof(Mat4Header), "a variable"));
    if (!header) throw BadLine("this MATLAB version 4 file is damaged.");
    const Packing packing{
        numberType(std::array{"f8", "f4", "i4", "i2", "u2", "u1"}[header->type % 100 / 10]),
        header->type >= 1000};
    StoredArray array{
        .kind = StoredArray::Kind::Numbers,
        .name = asUtf8(input.need(header->nameBytes, "a name").substr(0, header->nameBytes - 1)),
        .sizes = {header->rows, header->columns},
        .firstModeFastest = true,
        .complex = header->complex == 1,
        .type = packing.type->name};
    const std::uint64_t count = array.count();
    const std::uint64_t partBytes = saturatedProduct(count, packing.type->bytes);
    at += sizeof *header + header->nameBytes;
    if (partBytes > (size - at) >> header->complex) failArray(array, "is cut short.");
    array.numbers = [&reader, at, packing, count, partBytes](bool imaginary,
                                                             const NumberSink& sink) {
      RawBytes numbers(reader.path(), at + (imaginary ? partBytes : 0));
      streamNumbers(numbers, packing, count, sink);
    };
    at += partBytes << header->complex;
    if (header->type % 10 == 1) continue;
    if (header->type % 10 == 2) {
      array.kind = StoredArray::Kind::Unreadable;
      array.problem = "is a sparse matrix of MATLAB version 4. Save it again with -v7.";
    }
    addArray(arrays, std::move(array));
  }
  return arrays;
}

}  // namespace fibra::io
