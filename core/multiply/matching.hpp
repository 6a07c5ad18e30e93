#pragma once

#include <span>

#include "fibra/multiply/outline.hpp"

/// What a product asks of its operands beyond their shapes: labels that meet, and known cells.
namespace fibra {

struct OperandModes {
  std::string name;  ///< For messages.
  Modes modes;
};

/// Gives the modes that meet in A · B, or with three operands in S ∘ (X · Yᵀ), the same labels.
/// Returns notes on those that only one side has, and throws as `checkLabels` does.
std::vector<std::string> matchLabels(std::span<OperandModes> operands,
                                     const MultiplyOptions& options);

/// For an operand that a product sums over.
[[noreturn]] void refuseUnknownCells(const std::string& name);

}  // namespace fibra
