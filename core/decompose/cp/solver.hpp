#pragma once

#include "fibra/decompose/cp/ridge.hpp"
#include "fibra/decompose/cp/search.hpp"

namespace fibra {

/// A tensor that is prepared once for a method, and then fitted at any rank up to the options'.
class CpSolver {
 public:
  /// The statistics are those of the whole tensor. See `CpProblem`.
  CpSolver(const Backend& backend, TensorPtr tensor, const Statistics& statistics,
           CpOptions options, const Job& job);
  CpSolver(const CpSolver&) = delete;
  CpSolver& operator=(const CpSolver&) = delete;

  /// The best of the starts, with their stability and the held-out error.
  CpResult fit(std::size_t rank, const Job& job);

 private:
  CpProblem problem() const { return {backend_, tensor_, statistics_, options_}; }
  /// Has the fitting work on these entries, in place of those that it had.
  void prepare(const TensorPtr& tensor, const Job& job);
  /// Prepares the entries that are left when a share is kept out.
  Validation holdOut(double share, const Job& job);
  /// With the ridge and the held-out error.
  Leader fitKnownCells(const Job& job);
  /// With its congruence and its warnings.
  CpResult resultOf(const Leader& leader) const;

  const Backend& backend_;
  TensorPtr whole_;
  TensorPtr tensor_;
  Statistics statistics_;
  CpOptions options_;
  std::size_t highestRank_;
  bool choosesRidge_;
  std::unique_ptr<CpFitting> fitting_;
  double prepareSeconds_ = 0;
};

}  // namespace fibra
