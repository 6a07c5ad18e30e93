#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fibra/io/read.hpp"

namespace fibra::io {

enum class ValueColumns {
  None,     ///< Each line counts 1.
  Real,     ///< One.
  Complex,  ///< A real and an imaginary part.
  Many,     ///< Any number of values on a line, and no indices.
};

/// What each line of a file's body holds.
struct LineFormat {
  std::size_t order = 0;  ///< The number of indices.
  ValueColumns values = ValueColumns::Real;
  ComplexPart complexPart = ComplexPart::Real;
  bool keepNonFinite = false;

  /// Lines without indices list every cell, and NaN marks those that are unknown.
  bool nanIsUnknown() const { return order == 0 && !keepNonFinite; }
};

/// Whole lines of a body, and what they hold. Chunks are parsed in parallel and used in order.
struct Chunk {
  std::string text;
  /// Indices as written. The arrays are longer than `entries`.
  Coordinates parsed;
  std::size_t entries = 0;
  std::vector<Index> lowest;  ///< For each mode.
  std::vector<Index> highest;
  std::uint64_t lines = 0;  ///< Up to and including a bad line.
  std::string problem;      ///< What is wrong with the last of those lines, if anything.
  bool nonFinite = false;   ///< The problem is a NaN or an infinity.

  void parse(const LineFormat& format);
  /// The line of the chunk, from 1, that holds an entry.
  std::uint64_t lineOf(std::size_t entry, const LineFormat& format) const;
};

}  // namespace fibra::io
