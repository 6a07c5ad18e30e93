#pragma once

#include "fibra/operations/call.hpp"

namespace fibra {

/// What Python calls an operation, a flag or a role: "import_", "min_count".
std::string pythonName(std::string_view name);
/// As Python reads it back.
std::string pythonLiteral(const Value& value);
/// The call of Fibra's module that stands for `call`. `inputs` are expressions for its inputs, and
/// `name` is that of the result, if any.
std::string pythonFor(const Call& call, std::span<const std::string> inputs,
                      const std::string& name);

}  // namespace fibra
