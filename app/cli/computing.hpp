#pragma once

#include "fibra/cli/command_line.hpp"
#include "fibra/cli/report.hpp"
#include "fibra/operations/cluster/processes.hpp"

namespace fibra::cli {

/// Loads an input with its bulk data, so that the time of reading can be told.
Item loadWhole(const std::string& input, const Arguments& readArguments, const Job& job);

/// An input that is named twice is read once, which also lets Aᵀ · A use its symmetry.
std::vector<Item> loadOperands(const Request& request, const Job& job, Report& report);

/// A decomposition or a product: reads, computes, writes and compares. Sets `profile` to the
/// result's.
Report compute(const Request& request, const Devices& devices, const Job& job, Profile& profile,
               Launch launch = {});

}  // namespace fibra::cli
