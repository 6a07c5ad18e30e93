#include "fibra/multiply/matching.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/tensor/alignment.hpp"

namespace fibra {
namespace {

struct Side {
  OperandModes& operand;
  std::size_t mode;
};

/// Unless it `unites` them, the first keeps its labels, and the second takes them.
void join(Side first, Side second, bool unites, std::vector<std::string>& warnings) {
  // Orders that do not suit are the outline's to explain.
  if (first.mode >= first.operand.modes.size() || second.mode >= second.operand.modes.size())
    return;
  Mode& left = first.operand.modes[first.mode];
  Mode& right = second.operand.modes[second.mode];
  if (!labelsDiffer(left, right)) return;
  checkLabels({left, first.operand.name}, {right, second.operand.name}, warnings);
  if (unites) left = unitedMode(left, right);
  right = {left.length, right.name, left.labels};
}

}  // namespace

std::vector<std::string> matchLabels(std::span<OperandModes> operands,
                                     const MultiplyOptions& options) {
  std::vector<std::string> warnings;
  if (operands.size() == 2) {
    const auto [ofA, ofB] =
        summedModes(shapeOf(operands[0].modes), shapeOf(operands[1].modes), options);
    join({operands[0], ofA}, {operands[1], ofB}, true, warnings);
  } else {
    join({operands[0], 0}, {operands[1], 0}, false, warnings);
    join({operands[0], 1}, {operands[2], 0}, false, warnings);
    join({operands[1], 1}, {operands[2], 1}, true, warnings);
  }
  return warnings;
}

void refuseUnknownCells(const std::string& name) {
  throw Error(formatted(
      "{} has unknown cells, so a product that sums over them is not known. To count them as "
      "zeros, say that absent cells are zero (--absent zero).",
      name));
}

}  // namespace fibra
