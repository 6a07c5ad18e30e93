#include <algorithm>
#include <array>

#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/raw_bytes.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra::io {
namespace {

constexpr std::uint64_t kNetCdfText = 2;
constexpr std::uint64_t kLongestAttribute = 1 << 24;

std::uint64_t inWords(std::uint64_t bytes) { return bytes + (4 - bytes % 4) % 4; }

/// The header lists the dimensions, the file's attributes and the variables. All is big-endian.
class NetCdfHeader {
 public:
  explicit NetCdfHeader(ArrayReader& reader)
      : reader_(reader), input_(reader.path(), 0), version_(input_.need(4, "its header")[3]) {}

  StoredArrays read() {
    const std::uint64_t records = count();
    for (std::uint64_t k = listLength(); k > 0; --k) {
      std::string dimension = name();
      dimensions_.emplace_back(std::move(dimension), count());
    }
    StoredArray root;
    readAttributes(root);
    root.textAttributes["_NCProperties"];
    std::vector<Variable> variables;
    for (std::uint64_t k = listLength(); k > 0; --k) variables.push_back(variable(records));

    // Records hold a slab of each variable that grows. A lone one's are not padded.
    const bool lone = std::ranges::count(variables, true, &Variable::grows) == 1;
    std::uint64_t recordBytes = 0;
    for (const Variable& each : variables)
      recordBytes += !each.grows ? 0 : lone ? each.slabBytes : inWords(each.slabBytes);
    StoredArrays arrays{{"", root}};
    for (Variable& each : variables) addArray(arrays, described(std::move(each), recordBytes));
    return arrays;
  }

 private:
  struct Variable {
    StoredArray array;
    std::uint64_t type = 0;
    bool grows = false;
    std::uint64_t slabBytes = 1;
    std::uint64_t start = 0;
  };

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    for (const unsigned char byte : input_.need(bytes, "its header")) value = value << 8 | byte;
    return value;
  }
  std::uint64_t count() { return number(version_ == 5 ? 8 : 4); }

  static std::uint64_t atMost(std::uint64_t value, std::uint64_t most) {
    if (value > most)
      throw BadLine("this netCDF-3 file's header is damaged, or past Fibra's limits.");
    return value;
  }

  std::uint64_t listLength() {
    number(4);
    return atMost(count(), kMostArrays);
  }

  std::string padded(std::uint64_t bytes) {
    return input_.need(inWords(bytes), "its header").substr(0, bytes);
  }
  std::string name() { return asUtf8(padded(atMost(count(), kLongestLabel))); }

  static const NumberType& typeOf(std::uint64_t type) {
    constexpr std::array kCodes{"i1", "u1", "i2", "i4", "f4", "f8", "u1", "u2", "u4", "i8", "u8"};
    return *numberType(kCodes[atMost(type - 1, kCodes.size() - 1)]);
  }

  void readAttributes(StoredArray& array) {
    for (std::uint64_t k = listLength(); k > 0; --k) {
      const std::string key = name();
      const std::uint64_t code = number(4);
      const NumberType& type = typeOf(code);
      const std::uint64_t length = atMost(count(), kLongestAttribute);
      std::string bytes = padded(length * type.bytes);
      if (code == kNetCdfText) {
        array.textAttributes[key] = asUtf8(bytes.substr(0, bytes.find('\0')));
      } else if (length > 0 && length <= 2 * kMaxOrder) {
        swapBytes(bytes, type.bytes);
        type.convert(bytes.data(), type.bytes,
                     array.numberAttributes[key] = std::vector<double>(length));
        if (type.code.starts_with('f')) array.realAttributes.insert(key);
      }
    }
  }

  Variable variable(std::uint64_t records) {
    Variable found{{.kind = StoredArray::Kind::Numbers, .name = name()}};
    for (std::uint64_t k = atMost(count(), 1024); k > 0; --k) {
      const auto& [dimension, length] =
          dimensions_[atMost(atMost(count(), kMostArrays) + 1, dimensions_.size()) - 1];
      const bool grows = length == 0 && found.array.sizes.empty();
      found.grows = found.grows || grows;
      found.slabBytes = saturatedProduct(found.slabBytes, grows ? 1 : length);
      found.array.sizes.push_back(grows ? records : length);
      found.array.dimensions.push_back(dimension);
    }
    readAttributes(found.array);
    found.type = number(4);
    found.slabBytes = saturatedProduct(found.slabBytes, typeOf(found.type).bytes);
    count();
    found.start = number(version_ == 1 ? 4 : 8);
    return found;
  }

  StoredArray described(Variable variable, std::uint64_t recordBytes) const {
    StoredArray& array = variable.array;
    const auto open = [&reader = reader_, start = variable.start,
                       slab = variable.grows ? variable.slabBytes : UINT64_MAX, recordBytes] {
      return std::make_unique<RawBytes>(reader.path(), start, slab, recordBytes);
    };
    if (variable.type != kNetCdfText) {
      array.type = typeOf(variable.type).name;
      array.numbers = [open, packing = Packing{&typeOf(variable.type), true},
                       count = array.count()](bool /*imaginary*/, const NumberSink& sink) {
        streamNumbers(*open(), packing, count, sink);
      };
      return std::move(array);
    }
    // The last dimension runs along each text.
    const std::uint64_t length = array.sizes.size() > 1 ? array.sizes.back() : 1;
    if (array.sizes.size() > 1) array.sizes.pop_back();
    array.dimensions.resize(array.sizes.size());
    array.kind =
        length > 0 && length <= kLongestLabel ? StoredArray::Kind::Texts : StoredArray::Kind::Group;
    array.texts = [open, length, count = array.count()](const TextSink& sink) {
      const auto input = open();
      for (std::uint64_t k = 0; k < count; ++k) {
        const std::string text = input->need(length, "a text");
        sink(text.substr(0, text.find('\0')));
      }
    };
    return std::move(array);
  }

  ArrayReader& reader_;
  RawBytes input_;
  char version_;
  std::vector<std::pair<std::string, std::uint64_t>> dimensions_;
};

}  // namespace

StoredArrays netCdf3Contents(ArrayReader& reader) { return NetCdfHeader(reader).read(); }

}  // namespace fibra::io
