#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/mat5_input.hpp"
#include "fibra/io/text/unicode.hpp"

// libmatio does not give the fields of class objects, and Tensor Toolbox's types are such.
namespace fibra::io {
namespace {

using Kind = StoredArray::Kind;

constexpr std::uint32_t kComplexFlag = 1 << 11;
constexpr std::uint32_t kLogicalFlag = 1 << 9;
constexpr std::uint64_t kLongestText = 16 << 20;

using Numbers = std::function<void(const NumberSink&)>;

/// Lists what one variable holds. It notes where the large arrays lie, and passes over them.
class Scanner {
 public:
  Scanner(ArrayReader& reader, const MatVariable& variable, StoredArrays& arrays)
      : reader_(reader), variable_(variable), input_(variable, reader.job()), arrays_(arrays) {}

  void scan() {
    const MatElement whole = input_.elementAt(0, UINT64_MAX);
    reader_.check(whole.bytes, 1, "a variable of " + formatBytes(whole.bytes));
    StoredArray array = scanMatrix(whole, "", 0);
    // The nameless variable holds the inner state of MATLAB's newer objects.
    if (!array.name.empty()) addArray(arrays_, std::move(array));
  }

 private:
  /// The elements within a matrix element, in turn.
  struct Cursor {
    std::uint64_t position;
    std::uint64_t end;
  };

  MatElement next(Cursor& cursor) {
    const MatElement element = input_.elementAt(cursor.position, cursor.end);
    cursor.position = element.next;
    return element;
  }

  std::string bytesOf(const MatElement& element) {
    if (element.bytes > kLongestText) failDamagedMat("an array's header is too long");
    return input_.need(element.bytes, "the end of an array");
  }

  std::vector<double> numbersOf(const MatElement& element) {
    const NumberType& type = element.numberType();
    std::string bytes = bytesOf(element);
    if (variable_.bigEndian) swapBytes(bytes, type.bytes);
    std::vector<double> numbers(bytes.size() / type.bytes);
    type.convert(bytes.data(), type.bytes, numbers);
    return numbers;
  }

  Sizes wholesOf(const MatElement& element, std::size_t least) {
    Sizes wholes;
    for (const double number : numbersOf(element)) {
      if (number < 0 || number > UINT32_MAX || std::isnan(number))
        failDamagedMat("an array's size is negative");
      wholes.push_back(static_cast<std::uint64_t>(number));
    }
    if (wholes.size() < least) failDamagedMat("an array's header is too short");
    return wholes;
  }

  /// A variable has its own name. What it holds is given one.
  StoredArray scanMatrix(const MatElement& element, const std::string& name, std::size_t depth) {
    StoredArray array{.kind = Kind::Numbers,
                      .name = name,
                      .sizes = {0, 0},
                      .firstModeFastest = true,
                      .type = "double"};
    if (element.type != MatType::Matrix) failDamagedMat("an array is missing");
    if (element.bytes == 0) return array;
    Cursor cursor{element.start, element.start + element.bytes};
    const Sizes flags = wholesOf(next(cursor), 2);
    const auto kind = static_cast<MatClass>(flags[0] & 0xFF);
    if (kind != MatClass::Opaque) array.sizes = wholesOf(next(cursor), 2);
    const std::string ownName = asUtf8(bytesOf(next(cursor)));
    if (depth == 0) array.name = ownName;
    array.complex = (flags[0] & kComplexFlag) != 0;
    const bool logical = (flags[0] & kLogicalFlag) != 0;

    if (kind >= MatClass::Double && kind <= MatClass::UInt64) {
      static constexpr std::array kNames{"double", "single", "int8",   "uint8", "int16",
                                         "uint16", "int32",  "uint32", "int64", "uint64"};
      array.type =
          logical ? "logical" : kNames[(flags[0] & 0xFF) - static_cast<int>(MatClass::Double)];
      attachNumbers(array, next(cursor), cursor, depth == 0);
    } else if (kind == MatClass::Sparse) {
      reader_.check(flags[1], sizeof(Index) + sizeof(double),
                    formatted("{}, with room for {},", array.name,
                              formatCount(flags[1], "entry", "entries")));
      scanSparse(array, cursor, logical, depth == 0);
    } else if (kind == MatClass::Char) {
      scanCharacters(array, cursor);
    } else if (kind >= MatClass::Cell && kind <= MatClass::Object && depth < kDeepestNesting &&
               !array.name.empty()) {
      array.kind = Kind::Group;
      if (kind == MatClass::Object) array.textAttributes["MATLAB_class"] = bytesOf(next(cursor));
      kind == MatClass::Cell ? scanCell(array, cursor, depth) : scanStruct(array, cursor, depth);
      if (depth == 0) input_.finish();
    } else {
      array = {.kind = Kind::Unreadable,
               .name = array.name,
               .problem = std::string(kMatlabObjectAdvice)};
    }
    return array;
  }

  /// Reads the element when it is asked for, unless it is so small that it is kept now.
  Numbers deferred(const MatElement& element, bool testChecksum) {
    constexpr std::uint64_t kKeptBytes = 128;
    if (element.bytes <= kKeptBytes && !testChecksum)
      return [numbers = numbersOf(element)](const NumberSink& sink) { sink(0, numbers); };
    return [element, testChecksum, variable = variable_,
            &job = reader_.job()](const NumberSink& sink) {
      const NumberType& type = element.numberType();
      MatInput input(variable, job);
      input.moveTo(element.start);
      streamNumbers(input, {&type, variable.bigEndian}, element.bytes / type.bytes, sink);
      if (testChecksum) input.finish();
    };
  }

  void attachNumbers(StoredArray& array, const MatElement& realPart, Cursor& cursor,
                     bool testChecksum) {
    const auto part = [&](const MatElement& element) {
      const std::uint64_t count = element.bytes / element.numberType().bytes;
      if (count != array.count()) {
        failDamagedMat(formatted("{} is {}, but has {}", array.name, formatSizes(array.sizes),
                                 formatCount(count, "value", "values")));
      }
      return deferred(element, testChecksum);
    };
    const Numbers real = part(realPart);
    array.numbers = [real, other = array.complex ? part(next(cursor)) : real](
                        bool imaginary, const NumberSink& sink) {
      (imaginary ? other : real)(sink);
    };
  }

  void scanSparse(StoredArray& matrix, Cursor& cursor, bool logical, bool testChecksum) {
    matrix.kind = Kind::Group;
    matrix.numberAttributes["MATLAB_sparse"] = {static_cast<double>(matrix.sizes[0])};
    std::uint64_t rowIndices = 0;
    for (const std::string_view name : {"ir", "jc", "data"}) {
      MatElement element = next(cursor);
      const bool data = name == "data";
      // MATLAB tags the bytes of a logical matrix as doubles.
      if (data && logical && element.bytes == rowIndices) element.type = MatType::UInt8;
      StoredArray part{.kind = Kind::Numbers,
                       .name = childName(matrix.name, name),
                       .sizes = {element.bytes / element.numberType().bytes},
                       .complex = data && matrix.complex,
                       .type = "double"};
      if (name == "ir") rowIndices = part.count();
      if (name == "jc" && part.count() != matrix.sizes[1] + 1)
        failDamagedMat(
            formatted("{} is {}, but has other columns", matrix.name, formatSizes(matrix.sizes)));
      attachNumbers(part, element, cursor, data && testChecksum);
      addArray(arrays_, std::move(part));
    }
  }

  void scanCharacters(StoredArray& array, Cursor& cursor) {
    array.type = "char";
    const MatElement element = array.count() == 0 ? MatElement{MatType::Utf8} : next(cursor);
    if (element.bytes > kLongestText) {
      array.kind = Kind::Group;  // No label is so long.
      return;
    }
    reader_.claim(element.bytes + sizeof(std::string), 1, "the text in " + array.name);
    if (element.type != MatType::Utf8)
      return holdTexts(array, characterRows(numbersOf(element), array.sizes[0]));
    const std::string text = bytesOf(element);
    if (array.sizes[0] <= 1) return holdTexts(array, {text});
    const std::u32string points = codePointsOf(text);
    holdTexts(array,
              characterRows(std::vector<double>(points.begin(), points.end()), array.sizes[0]));
  }

  /// A cell of nothing but texts is one array.
  void scanCell(StoredArray& cell, Cursor& cursor, std::size_t depth) {
    const std::uint64_t count = cell.count();
    constexpr std::uint64_t kSmallCell = 256;
    std::vector<std::string> texts;
    std::vector<StoredArray> loneTexts;
    for (std::uint64_t k = 1; k <= count; ++k) {
      StoredArray element =
          scanMatrix(next(cursor), childName(cell.name, std::to_string(k)), depth + 1);
      if (element.type == "char" && element.kind == Kind::Texts && element.count() == 1) {
        element.texts([&](std::string text) { texts.push_back(std::move(text)); });
        if (count <= kSmallCell) loneTexts.push_back(std::move(element));
      } else if (element.kind != Kind::Numbers || element.count() > 0) {
        addArray(arrays_, std::move(element));
      }
    }
    cell.type = "cell";
    if (count > 0 && texts.size() == count) return holdTexts(cell, std::move(texts));
    for (StoredArray& text : loneTexts) addArray(arrays_, std::move(text));
  }

  void scanStruct(const StoredArray& group, Cursor& cursor, std::size_t depth) {
    const std::uint64_t width = std::max<std::uint64_t>(wholesOf(next(cursor), 1)[0], 1);
    const std::string names = bytesOf(next(cursor));
    for (std::uint64_t k = 1; k <= group.count() && names.size() >= width; ++k) {
      const std::string owner =
          group.count() == 1 ? group.name : childName(group.name, std::to_string(k));
      if (group.count() > 1) addArray(arrays_, {.name = owner});
      for (std::size_t at = 0; at + width <= names.size(); at += width) {
        std::string field = names.substr(at, std::min<std::uint64_t>(width, 256));
        field.resize(std::min(field.find('\0'), field.size()));
        addArray(arrays_, scanMatrix(next(cursor), childName(owner, asUtf8(field)), depth + 1));
      }
    }
  }

  ArrayReader& reader_;
  MatVariable variable_;
  MatInput input_;
  StoredArrays& arrays_;
};

}  // namespace

StoredArrays mat5Contents(ArrayReader& reader) {
  const std::uint64_t size = std::filesystem::file_size(reader.path());
  const bool bigEndian =
      FileBytes(reader.path()).need(kMatHeaderBytes, "the end of its header").ends_with("MI");
  StoredArrays arrays{{"", {}}};
  for (std::uint64_t start = kMatHeaderBytes; start < size;) {
    reader.job().report({.activity = "Listing the variables"});
    MatVariable variable{reader.path(), start, size - start, false, bigEndian};
    const MatElement element = MatInput(variable, reader.job()).elementAt(0, variable.bytes);
    variable.compressed = element.type == MatType::Compressed;
    start += element.start + element.bytes;
    if (variable.compressed) variable.start += element.start;
    variable.bytes = start - variable.start;
    Scanner(reader, variable, arrays).scan();
  }
  return arrays;
}

}  // namespace fibra::io
