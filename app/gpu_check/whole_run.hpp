#pragma once

#include "fibra/gpu_check/cli.hpp"

namespace fibra::gpu {

/// One command of fibra-cli with each value of --device. A run that was not made is absent.
struct WholeRun {
  const char* measure;  ///< The key of the result by which the devices are compared.
  Precision precision;
  std::optional<CliRun> cpu{};
  std::optional<CliRun> gpu{};
  std::optional<CliRun> automatic{};
};

/// Each device's times and result, `difference` and `agrees`, and how `auto` fared: `auto_ratio`,
/// its time over the better device's, and `auto_slow`. What is not known is null.
Json judge(const WholeRun& run, Times times);

}  // namespace fibra::gpu
