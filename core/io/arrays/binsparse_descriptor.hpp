#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fibra/tensor/mode.hpp"

namespace fibra::io {

/// The JSON of a Binsparse group. A predefined format is given as the levels that it stands for.
struct BinsparseDescriptor {
  struct Level {
    bool sparse = false;
    std::size_t modes = 1;
  };

  std::string format;
  Shape shape;
  std::vector<Level> levels;           ///< From the root.
  std::vector<std::size_t> modeOrder;  ///< The tensor's mode for each of the levels' modes.
  std::optional<std::uint64_t> storedValues;
  bool iso = false;      ///< All entries share one value.
  bool complex = false;  ///< Real and imaginary parts alternate.
  bool hasFill = false;
  unsigned indexBase = 0;
  int mirrorSign = 0;  ///< 1 or −1 if only one triangle is stored.
};

/// Throws `BadLine`.
BinsparseDescriptor parseBinsparse(const std::string& json);

}  // namespace fibra::io
