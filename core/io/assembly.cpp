#include "fibra/io/assembly.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra::io {
namespace {

/// For each entry, whether its mirror image is listed too. Throws if the two disagree.
std::vector<bool> findListedImages(const Coordinates& entries, double sign) {
  const auto placeOf = [&](std::size_t e) -> std::pair<Index, Index> {
    return std::minmax(entries.indices[0][e], entries.indices[1][e]);
  };
  std::vector<std::size_t> order(entries.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, placeOf);
  std::vector<bool> paired(order.size());
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    const auto place = placeOf(order[first]);
    std::array<std::optional<double>, 2> sums;  // Below and above the diagonal.
    for (; end < order.size() && placeOf(order[end]) == place; ++end) {
      auto& sum = sums[entries.indices[0][order[end]] < place.second ? 1 : 0];
      sum = sum.value_or(0) + entries.values[order[end]];
    }
    if (!sums[0] || !sums[1]) continue;
    if (*sums[1] != sign * *sums[0] && !(std::isnan(*sums[0]) && std::isnan(*sums[1]))) {
      throw Error(formatted(
          "it is declared {0}symmetric, but has {1} at ({2}, {3}) and {4} at ({3}, {2}). Declare "
          "it general, or correct the entry.",
          sign < 0 ? "skew-" : "", *sums[1], place.first + 1, place.second + 1, *sums[0]));
    }
    for (std::size_t k = first; k < end; ++k) paired[order[k]] = true;
  }
  return paired;
}

}  // namespace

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
  result.content = withAbsentUnknown(std::get<TensorPtr>(result.content));
  const SparseTensor& tensor = *std::get<TensorPtr>(result.content);
  const std::uint64_t cells = cellsOf(tensor.shape());
  if (cells == tensor.entryCount()) return;
  result.warnings.push_back(
      (cells == UINT64_MAX ? "Cells without an entry are"
                           : formatCount(cells - tensor.entryCount(), "cell is", "cells are")) +
      " unknown (NaN), and left out.");
}

void mirror(Coordinates& entries, double sign, std::vector<std::string>& warnings) {
  bool above = false;
  bool below = false;
  bool diagonal = false;
  for (std::size_t e = 0; e < entries.values.size(); ++e) {
    const Index row = entries.indices[0][e];
    const Index column = entries.indices[1][e];
    above |= row < column;
    below |= row > column;
    diagonal |= row == column && entries.values[e] != 0;
  }
  const std::vector<bool> paired =
      above && below ? findListedImages(entries, sign) : std::vector<bool>(entries.values.size());
  for (std::size_t e = 0; e < paired.size(); ++e) {
    const Index row = entries.indices[0][e];
    const Index column = entries.indices[1][e];
    if (row != column && !paired[e]) entries.add(std::array{column, row}, sign * entries.values[e]);
  }
  if (above && below) {
    warnings.emplace_back(
        "The file is declared symmetric but lists entries in both triangles. A mirror image that "
        "is listed was taken for the same entry.");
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
