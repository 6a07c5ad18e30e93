#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/binary/array_reader.hpp"
#include "fibra/io/binary/byte_input.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

constexpr std::string_view kHeader = "the end of its header";

/// A kind of 0 in 4 bytes, then the widths of indices and of values, 4 or 8, in 8 bytes each.
bool startsSplatt(std::string start) {
  if (start.size() < 20) return false;
  for (const std::size_t width : {4, 12}) {
    if (start[width] != 4 && start[width] != 8) return false;
    start[width] = 0;
  }
  return start.find_first_not_of('\0') >= 20;
}

const NumberType& typeOfWidth(char kind, std::uint64_t bits) {
  const NumberType* type = bits % 8 == 0 ? numberType(formatted("{}{}", kind, bits / 8)) : nullptr;
  if (type == nullptr)
    throw BadLine(formatted("its header gives numbers of {} bits. The file is damaged.", bits));
  return *type;
}

std::uint64_t readOrder(ByteInput& file, std::size_t bytes) {
  const std::uint64_t order = file.whole(bytes, kHeader);
  if (order < 1 || order > kMaxOrder)
    throw BadLine(formatted("it has {} modes, and Fibra reads 1 to {}.", order, kMaxOrder));
  return order;
}

Modes readModes(ArrayReader& reader, ByteInput& file, std::size_t order, std::size_t bytes) {
  std::vector<double> lengths(order);
  for (double& length : lengths) length = static_cast<double>(file.whole(bytes, kHeader));
  return labelledModes(reader.path(), checkedShape(lengths), false, reader.result().warnings);
}

/// The next `count` numbers of the file.
StoredArray nextArray(ByteInput& file, const NumberType& type, std::uint64_t count) {
  return {.kind = StoredArray::Kind::Numbers,
          .sizes = {count},
          .numbers = [&file, &type, count](bool, const NumberSink& sink) {
            streamNumbers(file, {&type}, count, sink);
          }};
}

void checkEnd(ArrayReader& reader, ByteInput& file) {
  if (!file.take(1).empty())
    reader.warn("The file goes on after the entries that it declares. The rest was not read.");
}

/// An array of indices for each mode, then the values.
void readSplatt(ArrayReader& reader, ByteInput& file) {
  const NumberType& index = typeOfWidth('u', 8 * file.whole(8, kHeader));
  const NumberType& value = typeOfWidth('f', 8 * file.whole(8, kHeader));
  Modes modes = readModes(reader, file, readOrder(file, index.bytes), index.bytes);
  const std::uint64_t count = file.whole(index.bytes, kHeader);
  reader.check(count, modes.size() * sizeof(Index) + sizeof(double),
               "a list of " + formatCount(count, "entry", "entries"));
  reader.expect(count * (modes.size() + 1));
  Coordinates entries(modes.size());
  for (Buffer<Index>& column : entries.indices)
    column = reader.indices(nextArray(file, index, count));
  entries.values = reader.values(nextArray(file, value, count));
  checkEnd(reader, file);
  reader.report().format = "SPLATT binary";
  reader.finishSparse(std::move(modes), std::move(entries));
}

/// A record for each entry: its indices, each in the width of its mode, and its value.
Coordinates readRecords(ArrayReader& reader, ByteInput& file, std::size_t order,
                        const NumberType& value) {
  constexpr std::uint64_t kChunkRecords = 1 << 13;
  std::vector<const NumberType*> types;
  std::size_t recordBytes = value.bytes;
  for (std::size_t n = 0; n < order; ++n) {
    types.push_back(&typeOfWidth('u', file.whole(8, kHeader)));
    recordBytes += types[n]->bytes;
  }
  const std::uint64_t count = file.whole(8, kHeader);
  const std::string listed = formatCount(count, "entry", "entries");
  reader.claimListed(count, order * sizeof(Index) + sizeof(double), "a list of " + listed);
  reader.expect(count);
  Coordinates entries(order);
  for (Buffer<Index>& column : entries.indices) column.resize(count);
  entries.values.resize(count);
  std::vector<double> numbers;
  for (std::uint64_t first = 0; first < count; first += kChunkRecords) {
    numbers.resize(std::min(kChunkRecords, count - first));
    const std::string records = file.need(numbers.size() * recordBytes, "all of its " + listed);
    const char* field = records.data();
    for (std::size_t n = 0; n < order; field += types[n++]->bytes) {
      types[n]->convert(field, recordBytes, numbers);
      // An index past 32 bits stays outside its mode.
      std::ranges::transform(numbers, &entries.indices[n][first], [](double index) {
        return static_cast<Index>(std::min<double>(index, kLongestMode));
      });
    }
    value.convert(field, recordBytes, {&entries.values[first], numbers.size()});
    reader.advance(numbers.size());
  }
  return entries;
}

void readGenten(ArrayReader& reader, ByteInput& file, bool sparse) {
  const std::uint64_t order = readOrder(file, 4);
  const NumberType& value = typeOfWidth('f', file.whole(4, kHeader));
  Modes modes = readModes(reader, file, order, 8);
  reader.report().format = sparse ? "GenTen binary, sparse" : "GenTen binary, dense";
  if (sparse) {
    reader.finishSparse(std::move(modes), readRecords(reader, file, order, value));
  } else {
    const std::uint64_t count = file.whole(8, kHeader);
    reader.expect(count);
    reader.finishDense(std::move(modes), reader.values(nextArray(file, value, count)), true);
  }
  checkEnd(reader, file);
}

}  // namespace

bool isBinaryTensor(const std::filesystem::path& path) {
  const std::string start = startOfFile(path, 20);
  return start.starts_with("sptn") || start.starts_with("dntn") || startsSplatt(start);
}

ReadResult readBinaryTensor(const std::filesystem::path& path, const ReadOptions& options,
                            const Job& job) {
  return readArrays(path, options, job, [&](ArrayReader& reader) {
    FileBytes file(path);
    const std::string kind = file.need(4, kHeader);
    if (kind[0] == '\0') {
      readSplatt(reader, file);
    } else {
      readGenten(reader, file, kind == "sptn");
    }
  });
}

}  // namespace fibra::io
