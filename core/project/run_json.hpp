#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fibra/records/fit_run.hpp"

/// How models were fitted, as the manifest has it.
namespace fibra {

nlohmann::json runJson(const FitRun& run);
FitRun runOf(const nlohmann::json& json);

nlohmann::json sweepJson(const SweepRun& sweep);
SweepRun sweepRunOf(const nlohmann::json& json);

}  // namespace fibra
