#pragma once

#include <cstdint>
#include <span>

#include "fibra/tensor/mode.hpp"

namespace fibra {

/// Facts about a tensor's stored values. All are zero when there are none.
struct Statistics {
  std::uint64_t entries = 0;
  double sum = 0;
  double norm = 0;  ///< Frobenius, computed without overflow or underflow of the squares.
  double minimum = 0;
  double maximum = 0;
  bool wholeNumbers = true;
  /// NaNs and infinities. The sum and the norm take them in; the rest is of the finite values.
  std::uint64_t nonFinite = 0;

  double largestMagnitude() const { return -minimum > maximum ? -minimum : maximum; }
  bool counts() const { return wholeNumbers && minimum >= 0; }
};

Statistics statisticsOf(std::span<const double> values);

/// The share of all cells that are stored.
double density(const Shape& shape, std::uint64_t entries);

/// The power of two that brings `magnitude` near 1. Multiplying by it is exact.
double unitScale(double magnitude);

}  // namespace fibra
