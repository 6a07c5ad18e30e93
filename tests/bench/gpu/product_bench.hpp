#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "fibra/gpu_check/inputs.hpp"
#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {

/// Prints the table of products and their aims, for the files and for generated inputs.
/// `libraries` is where cuSPARSE and cuBLAS are: see `Race`.
void benchmarkProducts(Report& report, std::span<const Input> files, double bandwidth,
                       const std::optional<std::filesystem::path>& libraries);

}  // namespace fibra::gpu
