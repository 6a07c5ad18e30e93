#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/compute/cost_model.hpp"

namespace fibra {

/// Where the cost model puts a job.
struct DeviceChoice {
  BackendPtr gpu;  ///< Null for the CPU.
  Card card;       ///< The GPU's rates, with no more memory than the job may take.
  DeviceReason reason;
};

/// For a job that the cost model put on a GPU that is too small, or no longer answers.
inline void noteGpuRefusal(const std::string& refusal, DeviceReason& reason,
                           std::vector<std::string>& warnings) {
  reason.text = "the GPU cannot take it";
  warnings.push_back("Computing on the CPU, as the GPU cannot take the run. " + refusal);
}

/// For a job that the cost model put on a GPU, and that ends on the CPU.
inline void noteGpuFailure(const std::string& failure, DeviceReason& reason,
                           std::vector<std::string>& warnings) {
  reason.text = "the GPU could not finish";
  warnings.push_back("Finished on the CPU, as the GPU could not. " + failure);
}

}  // namespace fibra
