#pragma once

#include "fibra/gpu_check/cli.hpp"
#include "fibra/gpu_check/run_inputs.hpp"

/// The commands of fibra-cli that are timed as a whole.
namespace fibra::gpu {

struct RunJob {
  std::string name;
  std::size_t rank;  ///< Or the width of a dense operand. 0 if there is none.
  Family family;
  std::function<Words(const DataFile&)> command;
  const char* measure = "fit";  ///< The key of the result by which the devices are compared.
  std::uint64_t mostDraws = UINT64_MAX;
  bool inSinglePrecision = true;
};

RunJob cpAlsJob(const Options& options, std::size_t rank);

/// Each list starts with what matters most, since time may run out at the largest size.
std::vector<RunJob> cpJobs(const Options& options);
std::vector<RunJob> methodJobs(const Options& options);
std::vector<RunJob> productJobs(const Options& options);

}  // namespace fibra::gpu
