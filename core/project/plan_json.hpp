#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fibra/records/expression_run.hpp"

/// The plan of an expression, as the manifest and the command line have it.
namespace fibra {

nlohmann::json planJson(const ExpressionRun& run);
ExpressionRun planOf(const nlohmann::json& json);

}  // namespace fibra
