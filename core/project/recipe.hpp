#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace fibra {

using Value = std::variant<bool, std::int64_t, double, std::string>;
/// Values by parameter name. A parameter that is left out takes its default.
using Arguments = std::map<std::string, Value, std::less<>>;

/// The values of each flag that can be repeated, such as an import's "mode".
using Lists = std::map<std::string, std::vector<std::string>, std::less<>>;

struct OperandName {
  std::uint64_t id = 0;  ///< Of the item, or 0 for a random operand that was not kept.
  std::string name;      ///< The item's at that time, or "random:ROWSxCOLUMNS:SEED".

  bool operator==(const OperandName&) const = default;
};

/// How an item was made: enough to make it again.
struct Recipe {
  std::string operation;  ///< The key of an `Operation`.
  std::string input;      ///< The file that was read, or an expression.
  Arguments arguments;
  std::vector<OperandName> operands{};  ///< Of a product, or the item that a fit started from.
  Lists lists{};

  /// Whether operand k can be that input's. Where their order does not tell, the list "roles" does.
  bool hasOperand(std::size_t k, const std::string& role) const {
    const auto roles = lists.find("roles");
    return k < operands.size() && (roles == lists.end() || roles->second.at(k) == role);
  }

  bool operator==(const Recipe&) const = default;
};

}  // namespace fibra
