#include "fibra/tensor/mode.hpp"

#include <algorithm>

namespace fibra {

LabelKind labelKindOf(std::string_view key) {
  const auto found = std::ranges::find(kLabelKindKeys, key);
  return static_cast<LabelKind>(found == kLabelKindKeys.end() ? 0 : found - kLabelKindKeys.begin());
}

std::string Mode::label(Index index) const {
  return labels ? (*labels)[index] : std::to_string(std::uint64_t{index} + 1);
}

std::string Mode::title(std::size_t position) const {
  return name.empty() ? "mode " + std::to_string(position + 1) : name;
}

Modes unlabelledModes(const Shape& shape) {
  Modes modes;
  for (const Index length : shape) modes.push_back({.length = length});
  return modes;
}

std::uint64_t cellsOf(const Shape& shape) {
  std::uint64_t cells = 1;
  for (const Index length : shape) cells = saturatedProduct(cells, length);
  return cells;
}

bool fillsShape(const Shape& shape, std::uint64_t entries) {
  return entries > 0 && entries == cellsOf(shape);
}

Shape shapeOf(const Modes& modes) {
  Shape shape;
  for (const Mode& mode : modes) shape.push_back(mode.length);
  return shape;
}

}  // namespace fibra
