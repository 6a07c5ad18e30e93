#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "fibra/compute/backend.hpp"

namespace fibra {

struct GpuStatus {
  BackendPtr backend;           ///< Null when there is no working GPU…
  std::string problem;          ///< …and then why: "no CUDA driver found".
  bool failedSelfTest = false;  ///< There is a GPU, and it gave wrong answers or errors.
};

/// The back ends that a program hands to the operations. Safe to share between threads.
class Devices {
 public:
  /// `openGpu` throws an `Error` that says why, if there is no GPU.
  Devices(BackendPtr cpu, std::function<BackendPtr()> openGpu);
  /// `mpiProgram` is the path of the program that a job of several processes starts.
  Devices(BackendPtr cpu, std::function<BackendPtr()> openGpu, std::string mpiProgram);

  const std::string& mpiProgram() const { return mpiProgram_; }
  const BackendPtr& cpu() const { return cpu_; }
  /// The first call opens the GPU and tests it against the CPU, which can take a second.
  const GpuStatus& gpu() const;
  /// Gives a profile the ceilings of the devices that its kernels ran on. The first call for a
  /// device measures them, with the threads that the caller may use, in a few tenths of a second.
  void addCeilings(Profile& profile) const;

 private:
  BackendPtr cpu_;
  std::function<BackendPtr()> openGpu_;
  std::string mpiProgram_;
  mutable std::once_flag opened_;
  mutable GpuStatus gpu_;
  mutable std::mutex measuring_;
  mutable std::optional<Ceilings> cpuCeilings_;
  mutable std::optional<Ceilings> gpuCeilings_;
};

}  // namespace fibra
