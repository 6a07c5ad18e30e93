#include "fibra/io/assembly.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra::io {

void storeEntries(Modes modes, Coordinates entries, const Job& job, ReadResult& result) {
  const std::size_t listed = entries.values.size();
  auto tensor = std::make_shared<const SparseTensor>(std::move(modes), std::move(entries), job);
  result.report.duplicates = listed - tensor->entryCount();
  if (result.report.duplicates > 0) {
    result.warnings.push_back(
        formatted("{} summed: entries at the same position were merged into one.",
                  formatCount(result.report.duplicates, "duplicate was", "duplicates were")));
  }
  result.content = std::move(tensor);
}

bool removeNans(Coordinates& entries) {
  const auto isNan = [](double value) { return std::isnan(value); };
  if (std::ranges::none_of(entries.values, isNan)) return false;
  parallelFor(entries.indices.size(), [&](std::size_t n) {
    Buffer<Index>& column = entries.indices[n];
    std::size_t kept = 0;
    for (std::size_t e = 0; e < column.size(); ++e) {
      if (!isNan(entries.values[e])) column[kept++] = column[e];
    }
    column.resize(kept);
    column.shrink_to_fit();
  });
  std::erase_if(entries.values, isNan);
  entries.values.shrink_to_fit();
  return true;
}

void markAbsentUnknown(ReadResult& result) {
  const SparseTensor& tensor = *std::get<TensorPtr>(result.content);
  const std::uint64_t cells = cellsOf(tensor.shape());
  if (cells == tensor.entryCount()) return;
  result.warnings.push_back(
      (cells == UINT64_MAX ? "Cells without an entry are"
                           : formatCount(cells - tensor.entryCount(), "cell is", "cells are")) +
      " unknown (NaN), and left out.");
  result.content = withAbsentUnknown(std::get<TensorPtr>(result.content));
}

void mirror(Coordinates& entries, double sign, std::vector<std::string>& warnings) {
  bool above = false;
  bool below = false;
  bool diagonal = false;
  for (std::size_t e = 0, listed = entries.values.size(); e < listed; ++e) {
    const Index row = entries.indices[0][e];
    const Index column = entries.indices[1][e];
    above |= row < column;
    below |= row > column;
    diagonal |= row == column && entries.values[e] != 0;
    if (row != column) entries.add(std::array{column, row}, sign * entries.values[e]);
  }
  if (above && below) {
    warnings.emplace_back(
        "The file is declared symmetric but lists entries in both triangles. Each was "
        "mirrored, so a pair that is listed twice counts twice.");
  }
  if (sign < 0 && diagonal) {
    warnings.emplace_back(
        "The file is declared skew-symmetric but has values on its diagonal. They were kept.");
  }
}

Coordinates denseCoordinates(const Shape& shape, Buffer<double> values, bool firstModeFastest) {
  Coordinates coordinates(shape.size());
  std::size_t step = 1;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    const std::size_t n = firstModeFastest ? k : shape.size() - 1 - k;
    Buffer<Index>& column = coordinates.indices[n];
    column.resize(values.size());
    parallelBlocks(values.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e) column[e] = static_cast<Index>(e / step % shape[n]);
    });
    step *= shape[n];
  }
  coordinates.values = std::move(values);
  return coordinates;
}

Buffer<double> reversedModes(const Shape& shape, std::span<const double> values) {
  Buffer<double> result(values.size());
  parallelBlocks(values.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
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

Buffer<double> denseValues(const SparseTensor& tensor, double fill, bool firstModeFastest) {
  const Shape shape = tensor.shape();
  if (tensor.isFull() && firstModeFastest) {
    return reversedModes({shape.rbegin(), shape.rend()}, tensor.values());
  }
  Buffer<double> values(cellsOf(shape), fill);
  for (std::size_t e = 0; e < tensor.entryCount(); ++e) {
    std::uint64_t cell = 0;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      const std::size_t n = firstModeFastest ? shape.size() - 1 - k : k;
      cell = cell * shape[n] + tensor.indices(n)[e];
    }
    values[cell] = tensor.values()[e];
  }
  return values;
}

bool suitsDenseForm(const SparseTensor& tensor) {
  return cellsOf(tensor.shape()) <= std::max<std::uint64_t>(4 * tensor.entryCount(), 1 << 20);
}

}  // namespace fibra::io
