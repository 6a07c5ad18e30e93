#pragma once

#include <cstdint>

/// RoDe's row decomposition (Pang et al., PPoPP 2024).
namespace fibra {

inline constexpr std::uint64_t kRowAlignment = 4;
inline constexpr std::uint64_t kTileEntries = 32;
inline constexpr std::uint64_t kSegmentEntries = 512;

/// A row as a regular part, which is whole tiles from an aligned offset, and then a residue.
struct RowSplit {
  std::uint64_t padding = 0;  ///< Places of the first tile that belong to earlier rows.
  std::uint64_t regular = 0;  ///< The row's entries in tiles. With the padding, whole tiles.
  std::uint64_t residue = 0;  ///< The rest: fewer than a tile.

  /// The regular part is cut into segments of up to `kSegmentEntries` places.
  std::uint64_t segments() const {
    return (padding + regular + kSegmentEntries - 1) / kSegmentEntries;
  }
};

/// For the row whose entries are those from `begin` up to `end`.
constexpr RowSplit splitRow(std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t padding = begin % kRowAlignment;
  const std::uint64_t length = end - begin + padding;
  if (length < kTileEntries) return {.residue = end - begin};
  const std::uint64_t residue = length % kTileEntries;
  return {padding, end - begin - residue, residue};
}

}  // namespace fibra
