#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "fibra/io/arrays/array_files.hpp"
#include "fibra/io/arrays/mat5_input.hpp"
#include "fibra/io/arrays/stored_labels.hpp"
#include "fibra/io/assembly.hpp"
#include "fibra/io/text/text_output.hpp"
#include "fibra/io/text/unicode.hpp"

// Version 5, uncompressed, which MATLAB, Octave and SciPy all read.
namespace fibra {
namespace {

namespace fs = std::filesystem;
using io::MatClass;
using io::MatType;
using io::Sizes;

constexpr std::uint64_t kLargestVariable = INT32_MAX;

/// Elements, as pieces of bytes, so that a large one is not copied into each that encloses it.
struct Pieces {
  std::vector<std::string> list;
  std::uint64_t bytes = 0;

  void add(std::string piece) {
    bytes += piece.size();
    if (!list.empty() && list.back().size() + piece.size() < 1 << 16) {
      list.back() += piece;
    } else {
      list.push_back(std::move(piece));
    }
  }
  void add(Pieces other) {
    for (std::string& piece : other.list) add(std::move(piece));
  }
};

void checkSize(std::uint64_t bytes) {
  if (bytes > kLargestVariable)
    throw Error(
        "A variable in a .mat file holds up to 2 GiB, and this is larger. Write .npz or .h5.");
}

template <class Range>
std::string bytesOf(const Range& numbers) {
  const auto bytes = std::as_bytes(std::span(numbers));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Pieces tagged(MatType type, Pieces data) {
  checkSize(data.bytes);
  Pieces element;
  element.add(bytesOf(
      std::array{static_cast<std::uint32_t>(type), static_cast<std::uint32_t>(data.bytes)}));
  element.add(std::move(data));
  element.add(std::string((8 - element.bytes % 8) % 8, '\0'));
  return element;
}

Pieces element(MatType type, std::string data) {
  Pieces pieces;
  pieces.add(std::move(data));
  return tagged(type, std::move(pieces));
}

/// An array that has yet to be named.
struct Array {
  MatClass kind;
  Sizes sizes;
  Pieces body;
  std::uint32_t room = 0;  ///< For the entries of a sparse matrix.

  Pieces named(const std::string& name) && {
    Pieces pieces =
        element(MatType::UInt32, bytesOf(std::array{static_cast<std::uint32_t>(kind), room}));
    pieces.add(element(MatType::Int32, bytesOf(Shape(sizes.begin(), sizes.end()))));
    pieces.add(element(MatType::Int8, name));
    pieces.add(std::move(body));
    return tagged(MatType::Matrix, std::move(pieces));
  }
};

Array reals(Sizes sizes, std::span<const double> values) {
  return {MatClass::Double, std::move(sizes), element(MatType::Double, bytesOf(values))};
}

Array characters(const std::string& text) {
  return {MatClass::Char,
          {text.empty() ? 0U : 1U, io::codePointsOf(text).size()},
          element(MatType::Utf8, text)};
}

Array cell(Sizes sizes, const std::function<Array(std::size_t)>& elementAt) {
  Pieces body;
  for (std::size_t k = 0; k < sizes[0] * sizes[1]; ++k) body.add(elementAt(k).named(""));
  return {MatClass::Cell, std::move(sizes), std::move(body)};
}

class Struct {
 public:
  void add(std::string name, Array field) {
    name.resize(kNameBytes);
    names_ += name;
    fields_.add(std::move(field).named(""));
  }

  Array finish() && {
    // MATLAB wants the names' width in the short form of an element.
    Pieces body;
    body.add(
        bytesOf(std::array{4U << 16 | static_cast<std::uint32_t>(MatType::Int32), kNameBytes}));
    body.add(element(MatType::Int8, names_));
    body.add(std::move(fields_));
    return {MatClass::Struct, {1, 1}, std::move(body)};
  }

 private:
  static constexpr std::uint32_t kNameBytes = 32;

  std::string names_;
  Pieces fields_;
};

Array sparseMatrix(const SparseTensor& matrix) {
  checkSize(matrix.entryCount() * (sizeof(Index) + sizeof(double)));
  const auto rows = matrix.indices(0);
  const auto columns = matrix.indices(1);
  Buffer<Index> offsets(std::size_t{matrix.length(1)} + 1, 0);
  for (const Index column : columns) ++offsets[column + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  Buffer<Index> next = offsets;
  Buffer<Index> sortedRows(rows.size());
  Buffer<double> values(rows.size());
  for (std::size_t e = 0; e < rows.size(); ++e) {
    const Index place = next[columns[e]]++;
    sortedRows[place] = rows[e];
    values[place] = matrix.values()[e];
  }
  Pieces body = element(MatType::Int32, bytesOf(sortedRows));
  body.add(element(MatType::Int32, bytesOf(offsets)));
  body.add(element(MatType::Double, bytesOf(values)));
  return {MatClass::Sparse,
          {matrix.length(0), matrix.length(1)},
          std::move(body),
          std::max<Index>(offsets.back(), 1)};
}

Array arrayFor(const SparseTensor& tensor) {
  const Shape shape = tensor.shape();
  const std::uint64_t count = tensor.entryCount();
  const bool absentUnknown = tensor.hasUnknownCells();
  const bool dense = tensor.isFull() || (absentUnknown && io::suitsDenseForm(tensor));
  if (!dense && !absentUnknown && shape.size() == 2 && shape[0] <= INT32_MAX &&
      shape[1] <= 4 * count + (1 << 24))
    return sparseMatrix(tensor);
  Struct fields;
  if (dense) {
    checkSize(cellsOf(shape) * sizeof(double));
    Array array = reals({shape.begin(), shape.end()}, io::denseValues(tensor, NAN, true));
    if (shape.size() > 1) return array;
    array.sizes.push_back(1);  // MATLAB has no array of one mode, but Tensor Toolbox does.
    fields.add("data", std::move(array));
  } else {
    checkSize(count * (shape.size() * sizeof(Index) + sizeof(double)));
    Pieces subs;
    for (std::size_t n = 0; n < shape.size(); ++n) {
      Buffer<Index> column(count);
      std::ranges::transform(tensor.indices(n), column.begin(),
                             [](Index index) { return index + 1; });
      subs.add(bytesOf(column));
    }
    // Doubles may be stored in a narrower type.
    fields.add("subs",
               {MatClass::Double, {count, shape.size()}, tagged(MatType::UInt32, std::move(subs))});
    fields.add("vals", reals({count, 1}, tensor.values()));
    if (absentUnknown) fields.add("type", characters("incomplete"));
  }
  fields.add("size", reals({1, shape.size()}, std::vector<double>(shape.begin(), shape.end())));
  return std::move(fields).finish();
}

Array factorCell(const std::vector<Matrix>& factors) {
  return cell({factors.size(), 1}, [&](std::size_t n) {
    const auto rows = static_cast<Index>(factors[n].rows());
    const auto columns = static_cast<Index>(factors[n].columns());
    return reals({rows, columns}, io::reversedModes({columns, rows}, factors[n].values()));
  });
}

void writeVariables(Pieces variables, const Modes& modes, const fs::path& path, const Job& job) {
  if (io::hasNames(modes))
    variables.add(cell({1, modes.size()}, [&](std::size_t n) {
                    return characters(modes[n].name);
                  }).named("mode_names"));
  if (std::ranges::any_of(modes, [](const Mode& mode) { return mode.labels != nullptr; })) {
    const auto labelsOf = [&](std::size_t n) {
      job.throwIfStopped();
      const auto& labels = modes[n].labels;
      return cell({labels ? labels->size() : 0, 1},
                  [&](std::size_t i) { return characters((*labels)[i]); });
    };
    variables.add(cell({1, modes.size()}, labelsOf).named("labels"));
  }
  std::string header = "MATLAB 5.0 MAT-file, written by Fibra";
  header.resize(io::kMatHeaderBytes - 4, ' ');
  header.append("\0\1IM", 4);
  const auto write = [&](io::TextOutput& output) {
    constexpr std::size_t kStep = 1 << 22;
    output.write(header);
    double written = 0;
    for (const std::string_view piece : variables.list) {
      for (std::size_t first = 0; first < piece.size(); first += kStep) {
        job.throwIfStopped();
        job.report({"Writing",
                    (written + static_cast<double>(first)) / static_cast<double>(variables.bytes)});
        output.write(piece.substr(first, kStep));
      }
      written += static_cast<double>(piece.size());
    }
  };
  io::writeTexts(std::array{io::TextFile{path, write}}, job);
}

}  // namespace

void writeMat(const SparseTensor& tensor, const fs::path& path, const Job& job) {
  writeVariables(arrayFor(tensor).named("X"), tensor.modes(), path, job);
}

void writeMat(const Model& model, const fs::path& path, const Job& job) {
  Struct fields;
  const auto values = model.partValues();
  for (std::size_t k = 0; ModelPart part : model.parts()) {
    if (part.shape.size() == 1) part.shape.push_back(1);
    fields.add(part.matlabName,
               reals({part.shape.begin(), part.shape.end()},
                     io::reversedModes({part.shape.rbegin(), part.shape.rend()}, values[k++])));
  }
  fields.add("u", factorCell(model.factors));
  writeVariables(std::move(fields).finish().named(model.kind().matlabVariable), model.modes, path,
                 job);
}

}  // namespace fibra
