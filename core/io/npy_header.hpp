#pragma once

#include <string>
#include <string_view>

#include "fibra/io/stored_array.hpp"
#include "fibra/tensor/mode.hpp"

/// The text at the top of a .npy file: a Python dictionary with three keys.
namespace fibra::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  /// As NumPy spells it: "<f8" is little-endian, floating, of 8 bytes. "[" for records.
  std::string type;
  bool firstModeFastest = false;
  Shape shape;    ///< Empty for a single number.
  Sizes sizes{};  ///< The same, but whole where a length passes that of any mode.
};

/// Throws `BadLine`.
NpyHeader parseNpyHeader(std::string_view text);

/// All that precedes the values of an array whose last mode varies fastest.
std::string npyPreamble(std::string_view type, const Sizes& sizes);
/// The same for FP64.
std::string npyPreamble(const Shape& shape);

}  // namespace fibra::io
