#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "fibra/base/random.hpp"
#include "fibra/tensor/matrix.hpp"

/// Passes over the columns of a factor.
namespace fibra {

struct ColumnMeasure {
  double scale = 1;  ///< Brings the largest element near 1, so that the squares stay in range.
  double scaledNorm = 0;
  double scaledSum = 0;
  double lean = 0;  ///< Σ x|x| / Σ x²: 1 if no element is negative, −1 if none is positive.

  /// From Σ x, Σ x² and Σ x|x| of the elements times `scale`.
  static ColumnMeasure ofSums(double scale, double sum, double squares, double signedSquares) {
    return {scale, std::sqrt(squares), sum, squares > 0 ? signedSquares / squares : 0};
  }
};

std::vector<ColumnMeasure> measureColumns(const Matrix& factor);

enum class ColumnSize { Norm, Sum };

/// What brings each column to a size of 1. A column of zeros has a multiplier of 0.
struct UnitColumns {
  std::vector<double> sizes;
  std::vector<double> multipliers;

  UnitColumns(std::span<const ColumnMeasure> columns, ColumnSize size);
};

/// Column r becomes column `source[r]` times that column's multiplier. A multiplier of 0 gives the
/// first unit vector: any unit column serves a component of weight 0.
struct ColumnMap {
  std::vector<std::size_t> source;
  std::vector<double> multipliers;

  /// Element r of row i, from the row as it was.
  template <class T>
  double at(std::size_t i, std::size_t r, const T* row) const {
    const double multiplier = multipliers[source[r]];
    return multiplier == 0 && i == 0 ? 1 : row[source[r]] * multiplier;
  }
};

void rewriteColumns(Matrix& factor, const ColumnMap& map);

/// Sorts the weights, falling, and gives the maps the order of their components.
void sortByWeight(std::vector<double>& weights, std::span<ColumnMap> maps);

/// The maps with which `normalize` rewrites factors of these measures. Rewrites the weights.
std::vector<ColumnMap> normalizingMaps(std::vector<double>& weights,
                                       std::span<const std::vector<ColumnMeasure>> modes);

inline constexpr std::uint32_t kSketchRows = 4096;

/// Where a row of a longer factor goes in its sketch.
struct SketchPlace {
  std::uint32_t row;
  bool negated;

  constexpr explicit SketchPlace(std::uint64_t from)
      : row(static_cast<std::uint32_t>(Random(0).bitsAt(from) / 2 % kSketchRows)),
        negated(Random(0).bitsAt(from) % 2 == 1) {}
};

/// The rows of a long factor, added up in `kSketchRows` with random signs (a CountSketch). That
/// keeps cosines to about 0.02, and far better near 1. A short factor stays as it is.
Matrix sketchRows(const Matrix& factor);

}  // namespace fibra
