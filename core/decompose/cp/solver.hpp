#pragma once

#include "fibra/decompose/cp/fitting.hpp"

namespace fibra {

/// A tensor that is prepared once for a method, and then fitted at any rank up to the options'.
class CpSolver {
 public:
  CpSolver(const Backend& backend, TensorPtr tensor, CpOptions options, const Job& job);
  CpSolver(const CpSolver&) = delete;
  CpSolver& operator=(const CpSolver&) = delete;

  /// The best of the starts, with their stability and the held-out error.
  CpResult fit(std::size_t rank, const Job& job);

 private:
  /// The best start so far. Its factors stay on the device for as long as there is room.
  struct Leader {
    FitRun run;
    std::vector<Matrix> cosines;  ///< Between the columns of each mode.
    std::optional<bool> singular;
    StoredModel model;
  };

  void holdOut();
  /// Of the start that has just ended.
  Leader takeLeader(const FitRun& run, bool lasting);
  /// With its congruence and its warnings.
  CpResult resultOf(const Leader& leader) const;

  const Backend& backend_;
  TensorPtr tensor_;
  TensorPtr heldOut_;
  CpOptions options_;
  Statistics statistics_;
  std::unique_ptr<CpFitting> fitting_;
  double prepareSeconds_ = 0;
};

}  // namespace fibra
