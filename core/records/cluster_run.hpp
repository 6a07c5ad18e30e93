#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fibra {

/// One process's part in a job.
struct ProcessRun {
  std::string host;
  std::string device;           ///< Its back end's description.
  double computeSeconds = 0;    ///< In local products, and in adding them up.
  double transferSeconds = 0;   ///< In starting gets, and in sending sums.
  double waitSeconds = 0;       ///< For data, and for the other processes.
  std::uint64_t products = 0;   ///< Of two tiles. In CP, its MTTKRPs.
  std::uint64_t stolen = 0;     ///< Those of them whose tile of A it took from another process.
  std::uint64_t peakBytes = 0;  ///< Of main memory.
};

/// How several processes computed a result. Its timeline has the lanes "Process 1", "Process 2", …
struct ClusterRun {
  std::vector<ProcessRun> processes;
  std::uint64_t gridRows = 1;
  std::uint64_t gridColumns = 1;
  std::string schedule;  ///< A key of the parameter, such as "stationary-c". Empty for CP.
  std::string reason;    ///< A sentence on what was picked and why. Empty if all was given.
  /// `bytes[from][to]`, while computing.
  std::vector<std::vector<std::uint64_t>> bytes;
  std::uint64_t predictedBytes = 0;  ///< Their sum by the cost model.
  std::uint64_t setupBytes = 0;      ///< Moved to deal out the operands and collect the result.

  std::uint64_t bytesMoved() const {
    std::uint64_t sum = 0;
    for (const auto& row : bytes) {
      for (const std::uint64_t pair : row) sum += pair;
    }
    return sum;
  }
};

}  // namespace fibra
