#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/containers.hpp"
#include "fibra/io/arrays/layouts.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/assembly.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// The archive of one sparse array, by SciPy or pydata/sparse.
class SparseArchive {
 public:
  explicit SparseArchive(const Catalogue& catalogue)
      : catalogue_(catalogue),
        reader_(catalogue.reader()),
        shape_(reader_.shapeIn(member("shape"))) {}

  void read() {
    const StoredArray* named = catalogue_.find("", "format");
    if (named != nullptr && named->count() != 1) failArray(*named, "must be a single text.");
    const std::string format = named != nullptr ? lowerCase(reader_.texts(*named).at(0))
                               : has("coords")  ? "coo"
                                                : "gcxs";
    Coordinates listed = entries(format);
    reader_.report().format = (named != nullptr ? "SciPy .npz, " : "pydata/sparse .npz, ") + format;
    const double fill = has("fill_value") ? reader_.number(member("fill_value")) : 0;
    // An entry that equals the fill value says no more than none does.
    if (std::isnan(fill) && std::ranges::all_of(listed.indices, [&](const Buffer<Index>& column) {
          return column.size() == listed.values.size();
        }))
      removeNans(listed);
    reader_.finishSparse(modesIn(catalogue_, "", shape_), std::move(listed), fill);
  }

 private:
  bool has(std::string_view name) const { return catalogue_.find("", name) != nullptr; }
  const StoredArray& member(std::string_view name) const { return catalogue_.need("", name); }

  Coordinates entries(const std::string& format) {
    if (format == "coo") return coordinates();
    if (format == "csr" || format == "csc" || format == "gcxs") {
      if (shape_.size() == 1) return columns({"indices"});
      if (format == "gcxs") return compressedAxes();
      return readCompressed(
          reader_, {member("indptr"), member("indices"), member("data"), format == "csc"}, shape_);
    }
    if (format == "bsr" && shape_.size() == 2) return blocks();
    if (format == "dia" && shape_.size() == 2) return diagonals();
    throw BadLine(formatted("its format is {} with {}, which Fibra does not read. Save it as COO.",
                            excerpt(format), formatCount(shape_.size(), "mode", "modes")));
  }

  Coordinates columns(std::initializer_list<const char*> names) {
    Coordinates entries;
    entries.values = reader_.values(member("data"));
    for (const char* name : names) entries.indices.push_back(reader_.indices(member(name)));
    return entries;
  }

  Coordinates coordinates() {
    if (!has("coords")) return columns({"row", "col"});
    Coordinates entries = columns({});
    entries.indices = reader_.indexColumns(member("coords"), 0, shape_.size(), 0);
    return entries;
  }

  /// `data`, which has `order` modes, with its last varying fastest.
  std::pair<Shape, Buffer<double>> dataArray(std::size_t order) {
    const StoredArray& data = member("data");
    const Shape shape = shapeOf(data);
    if (shape.size() != order) failArray(data, formatted("must have {} modes.", order));
    Buffer<double> values = reader_.values(data);
    reader_.claim(values.size(), 2 * sizeof(Index), "the indices of the data");
    return {shape, data.firstModeFastest ? reversedModes(shape, values) : std::move(values)};
  }

  /// CSR whose elements are dense blocks.
  Coordinates blocks() {
    const auto [sizes, values] = dataArray(3);
    const Index height = sizes[1];
    const Index width = sizes[2];
    if (height == 0 || width == 0 || shape_[0] % height != 0 || shape_[1] % width != 0)
      failArray(member("data"), "has blocks that do not tile the matrix.");
    const auto offsets = readOffsets(reader_, member("indptr"), shape_[0] / height);
    if (offsets.back() > sizes[0]) failArray(member("data"), "has too few blocks.");
    const Buffer<Index> across = reader_.indices(member("indices"), 0, offsets.back());
    const Buffer<Index> down = runNumbers(offsets);
    Coordinates entries(2);
    const double* value = values.data();
    for (std::size_t b = 0; b < across.size(); ++b) {
      if (across[b] >= shape_[1] / width)
        failArray(member("indices"), "puts a block outside the matrix.");
      for (Index i = 0; i < height; ++i) {
        for (Index j = 0; j < width; ++j)
          entries.add(std::array{down[b] * height + i, across[b] * width + j}, *value++);
      }
    }
    return entries;
  }

  /// data[d, j] lies in column j and row j − offsets[d]. Zeros are padding, as in SciPy.
  Coordinates diagonals() {
    const auto [sizes, values] = dataArray(2);
    const Buffer<double> offsets = reader_.values(member("offsets"), sizes[0]);
    Coordinates entries(2);
    for (std::size_t d = 0; d < sizes[0]; ++d) {
      if (offsets[d] != std::floor(offsets[d]))
        failArray(member("offsets"), "must hold whole numbers.");
      for (Index j = 0; j < std::min(sizes[1], shape_[1]); ++j) {
        const double row = j - offsets[d];
        const double value = values[d * sizes[1] + j];
        if (row >= 0 && row < shape_[0] && value != 0)
          entries.add(std::array{static_cast<Index>(row), j}, value);
      }
    }
    return entries;
  }

  /// CSR of the unfolding whose rows are the compressed modes, and whose columns are the others.
  Coordinates compressedAxes() {
    const Buffer<Index> rowModes = reader_.indices(member("compressed_axes"));
    Buffer<Index> columnModes;
    std::uint64_t rows = 1;
    for (Index n = 0; n < shape_.size(); ++n) {
      if (std::ranges::count(rowModes, n) == 0) {
        columnModes.push_back(n);
      } else {
        rows = saturatedProduct(rows, shape_[n]);
      }
    }
    if (rowModes.size() + columnModes.size() != shape_.size())
      failArray(member("compressed_axes"), "must name different modes of the array.");
    const auto offsets = readOffsets(reader_, member("indptr"), rows);
    Coordinates entries(shape_.size());
    entries.values = reader_.values(member("data"), offsets.back());
    const Buffer<std::uint64_t> places = reader_.wholes(member("indices"));
    if (places.size() < offsets.back()) failArray(member("indices"), "is too short.");
    reader_.claim(offsets.back(), shape_.size() * sizeof(Index), "the indices of the data");
    const auto unravel = [&](std::uint64_t place, std::span<const Index> modes) {
      for (std::size_t k = modes.size(); k-- > 0;) {
        const Index length = std::max<Index>(shape_[modes[k]], 1);
        entries.indices[modes[k]].push_back(static_cast<Index>(place % length));
        place /= length;
      }
      if (place != 0) failArray(member("indices"), "puts an entry outside the array.");
    };
    for (std::uint64_t row = 0; row < rows; ++row) {
      for (std::uint64_t e = offsets[row]; e < offsets[row + 1]; ++e) {
        unravel(row, rowModes);
        unravel(places[e], columnModes);
      }
    }
    return entries;
  }

  const Catalogue& catalogue_;
  ArrayReader& reader_;
  Shape shape_;
};

}  // namespace

void catalogueNpz(Catalogue& catalogue) {
  const auto find = [&](std::string_view name) { return catalogue.find("", name); };
  const auto modesFor = [&](const std::string&, const Shape& shape) {
    return modesIn(catalogue, "", shape);
  };
  const bool indexed =
      find("format") != nullptr || find("coords") != nullptr || find("compressed_axes") != nullptr;
  if (indexed && find("data") != nullptr && find("shape") != nullptr) {
    std::vector<const StoredArray*> parts;
    for (const char* name : {"data", "shape", "coords", "row", "col", "indices", "indptr",
                             "offsets", "compressed_axes", "fill_value", "_is_array"}) {
      parts.push_back(find(name));
    }
    catalogue.add({"", describeSparse(catalogue.reader(), *find("shape")), Catalogue::Rank::Main,
                   parts, [&] { SparseArchive(catalogue).read(); }});
  }
  addModel(
      catalogue, "", find("weights"), [](std::size_t n) { return formatted("factor_{}", n); },
      "NumPy .npz, model", modesFor);
  catalogue.addDenseArrays("NumPy .npz", modesFor);
}

}  // namespace fibra::io
