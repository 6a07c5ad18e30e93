#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fibra/project/project.hpp"

namespace fibra {

/// A dense matrix of values from [0, 1), made only when a product runs.
struct RandomOperand {
  Index rows = 1;
  Index columns = 1;
  std::uint32_t seed = 1;

  /// "random:ROWSxCOLUMNS:SEED"
  std::string name() const;
};

/// Nothing unless the text starts with "random:". Throws `UsageError` if the rest is wrong.
std::optional<RandomOperand> parseRandomOperand(const std::string& text);

/// A data set counts as dense if all its cells are stored.
using Operand = std::variant<Item, RandomOperand>;

/// The item itself, or a random operand's values as an item of no project. Throws `DoesNotFit`.
Item itemOf(const Operand& operand);

}  // namespace fibra
