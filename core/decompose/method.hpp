#pragma once

#include <span>

#include "fibra/compute/cost_model.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/models/loss.hpp"
#include "fibra/tensor/columns.hpp"

namespace fibra {

class CpFitting;
struct CpProblem;

/// The updates that lower a method's objective.
struct Algorithm {
  FitKernel kernel = FitKernel::Mttkrp;  ///< It gives the memory plan and the cost.
  std::unique_ptr<CpFitting> (*prepare)(const CpProblem& problem, const Job& job) = nullptr;
  /// Above 1 if the host does part of each update. An iteration then takes so many times the
  /// kernel's time, and a GPU gains nothing.
  double slowness = 1;
};

/// A way to fit a CP model.
struct Method {
  std::string_view key;     ///< As scripts and project files have it: "poisson".
  std::string_view label;   ///< In a list to choose from: "Poisson, for counts".
  std::string_view title;   ///< Among a model's facts: "Least-squares CP".
  std::string_view name{};  ///< That a model's name starts with: "CP".
  std::string_view advice;
  const Loss* loss = &kSquaredError;
  bool nonNegative = false;                  ///< It keeps `CpOptions::nonNegativeModes` so.
  ColumnSize columnSize = ColumnSize::Norm;  ///< What is 1 in each column of a finished model.
  double plainTolerance = 1e-6;
  std::string_view convergence = describe(StopReason::Converged);
  std::vector<std::string_view>
      parameters{};  ///< Those of the operation that only some methods have.
  /// Throws for data or options that it cannot take.
  void (*check)(const Shape&, const Statistics&, const CpOptions&) = nullptr;
  Algorithm overAllCells{};
  Algorithm overKnownCells{};
  Algorithm structured{};  ///< With constraints or coupled data, over either.
  bool generalised =
      false;  ///< It takes no ridge, and its log-likelihood is minus half its deviance.

  /// Whether a component's columns may change sign.
  bool hasFreeSigns() const { return !nonNegative && loss->lowerBound < 0; }
};

std::span<const Method> methods();
/// Throws for a key that no method has.
const Method& findMethod(std::string_view key);
/// Throws if the method has none for such absent cells, constraints or coupled data.
const Algorithm& algorithmFor(const CpOptions& options);

/// What is asked of one mode's factor, beside a low loss. The back ends' updates apply it.
struct Penalty {
  bool nonNegative = false;
  double ridge = 0;  ///< Times the sum of its squares.

  /// Moves a starting factor to where the penalty is finite.
  void admit(Matrix& factor) const;
};

Penalty penaltyFor(const CpOptions& options, std::size_t mode);
bool hasFreeSigns(const CpOptions& options, std::size_t mode);

/// Why a run ended, in the terms of its method.
std::string_view describeStop(const FitRun& run);

}  // namespace fibra
