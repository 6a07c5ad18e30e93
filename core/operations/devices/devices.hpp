#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "fibra/compute/backend.hpp"
#include "fibra/compute/cost_model.hpp"

namespace fibra {

struct GpuStatus {
  BackendPtr backend;           ///< Null when there is no working GPU…
  std::string problem;          ///< …and then why: "no CUDA driver found".
  bool failedSelfTest = false;  ///< There is a GPU, and it gave wrong answers or errors.
  bool busy = false;            ///< There is a GPU, and it was full or taken. It is tried again.
};

/// The back ends that a program hands to the operations. Safe to share between threads.
class Devices {
 public:
  /// `openGpu` throws an `Error` that says why, if there is no GPU, and `DoesNotFit` for a busy
  /// one. `mpiProgram` is the path of the program that a job of several processes starts.
  /// `cardFile` remembers, from one run of a program to the next, the GPUs that passed and their
  /// ceilings.
  Devices(BackendPtr cpu, std::function<BackendPtr()> openGpu, std::string mpiProgram = {},
          std::filesystem::path cardFile = {});
  ~Devices();

  const std::string& mpiProgram() const { return mpiProgram_; }
  const BackendPtr& cpu() const { return cpu_; }

  /// The first call opens the GPU, and tests one that is not remembered against the CPU.
  GpuStatus gpu() const;
  /// Has a GPU that is not open yet tested and measured again, even if it is remembered.
  void distrustRecords() const;
  /// Starts on `gpu`, and with `measures` on `card`, in another thread.
  void openGpuMeanwhile(bool measures) const;
  /// What is expected to be left of the wait for `gpu` and `card`.
  double startUpSeconds() const;

  /// Opens the GPU, and measures it unless its ceilings are remembered.
  std::optional<Card> card() const;
  /// Without opening any: the GPU that is open, or else those that are remembered.
  std::vector<Card> knownCards() const;

  /// Gives a profile the ceilings of the devices that its kernels ran on. The first call for a
  /// device measures them, with the threads that the caller may use, in a few tenths of a second.
  void addCeilings(Profile& profile) const;

 private:
  class Gpu;

  BackendPtr cpu_;
  std::string mpiProgram_;
  std::unique_ptr<Gpu> gpu_;
  mutable std::mutex measuring_;
  mutable std::optional<Ceilings> cpuCeilings_;
};

}  // namespace fibra
