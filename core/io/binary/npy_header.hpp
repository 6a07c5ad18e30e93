#pragma once

#include <string>
#include <string_view>

#include "fibra/io/binary/stored_array.hpp"
#include "fibra/tensor/mode.hpp"

/// The text at the top of a .npy file: a Python dictionary with three keys.
namespace fibra::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  /// As NumPy spells it: "<f8" is little-endian, floating, of 8 bytes. "[" for records.
  std::string type;
  bool firstModeFastest = false;
  Sizes sizes{};  ///< Empty for a single number.
};

/// Throws `BadLine`.
NpyHeader parseNpyHeader(std::string_view text);

/// All that precedes the values of an array whose last mode varies fastest.
std::string npyPreamble(std::string_view type, const Sizes& sizes);

}  // namespace fibra::io
