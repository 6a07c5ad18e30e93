#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fibra {

/// A position along one mode, from 0. People see positions from 1.
using Index = std::uint32_t;
using Shape = std::vector<Index>;

inline constexpr std::size_t kMaxOrder = 16;

/// What a mode's labels are. `Unstated` leaves that to their looks.
enum class LabelKind : std::uint8_t { Unstated, Category, Number, Time };
inline constexpr std::array<std::string_view, 4> kLabelKindKeys{"", "category", "number", "time"};
/// `Unstated` for any other text.
LabelKind labelKindOf(std::string_view key);

/// One axis of a tensor.
struct Mode {
  Index length = 0;
  std::string name{};  ///< Empty when the data names none.
  /// Null, or one UTF-8 label for each index.
  std::shared_ptr<const std::vector<std::string>> labels{};
  LabelKind kind = LabelKind::Unstated;
  std::string unit{};  ///< Of the labels: "nm".

  /// The index's label, or its number counted from 1.
  std::string label(Index index) const;
  /// The name, or "mode 3" for the unnamed mode at position 2.
  std::string title(std::size_t position) const;
};

using Modes = std::vector<Mode>;

Modes unlabelledModes(const Shape& shape);
Shape shapeOf(const Modes& modes);

inline std::uint64_t saturatedProduct(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}
/// The product of the lengths, or the largest count if that overflows.
std::uint64_t cellsOf(const Shape& shape);
/// Whether so many entries are all the cells of the shape, of which there is at least one.
bool fillsShape(const Shape& shape, std::uint64_t entries);

}  // namespace fibra
