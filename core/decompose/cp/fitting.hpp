#pragma once

#include "fibra/decompose/cp/start.hpp"
#include "fibra/decompose/iteration.hpp"

namespace fibra {

/// A CP method on its prepared tensor.
class CpFitting : public Fitting {
 public:
  /// Takes the rank of the options, which has changed.
  virtual void rankChanged() = 0;
  virtual Matrix gram(std::size_t mode) = 0;
  /// Ends a start: only `begin`, `resume` or `rankChanged` may follow. Unless it is `lasting`,
  /// those spoil it.
  virtual StoredModel setAside(bool lasting) = 0;
  /// As `begin`, from the weights and factors of a `StoredModel`.
  virtual void resume(CpModel stored, const std::stop_token& stop) = 0;
  /// Has the next `begin` resume from this model.
  virtual void beginNextFrom(CpModel stored) = 0;
  /// Whether the last iteration met singular normal equations, if the method would know.
  virtual std::optional<bool> singular() const { return std::nullopt; }

  /// Adds what only the method knows to the finished fit.
  virtual void conclude(CpResult& /*result*/) {}
};

/// What a fitting refers to, all of which must outlive it.
struct CpProblem {
  const Backend& backend;
  const TensorPtr& tensor;  ///< All of it, or a `FibreSample` if the back end holds the rest.
  const Statistics& statistics;
  const CpOptions& options;

  CpSetup setup(double valueScale) const {
    return {options.rank, options.precision, valueScale, options.memoryLimit};
  }
  FitSizes sizes() const {
    return {algorithmFor(options).kernel, tensor->shape(), statistics.entries,
            Shape(tensor->order(), options.rank), options.precision};
  }
};

/// ALS, and HALS for the modes that are non-negative.
std::unique_ptr<CpFitting> prepareLeastSquares(const CpProblem& problem, const Job& job);
/// CP-APR, by multiplicative updates.
std::unique_ptr<CpFitting> preparePoisson(const CpProblem& problem, const Job& job);
void checkPoisson(const Shape& shape, const Statistics& statistics, const CpOptions& options);
/// Least squares or Huber's loss, with constraints or coupled data.
std::unique_ptr<CpFitting> prepareStructured(const CpProblem& problem, const Job& job);

/// Generalised CP of a non-negative model, by multiplicative updates.
std::unique_ptr<CpFitting> prepareMultiplicative(const CpProblem& problem, const Job& job);
void checkCounts(const Shape& shape, const Statistics& statistics, const CpOptions& options);
void checkPresence(const Shape& shape, const Statistics& statistics, const CpOptions& options);
void checkAmounts(const Shape& shape, const Statistics& statistics, const CpOptions& options);

/// Least squares over the stored entries, row by row.
std::unique_ptr<CpFitting> prepareCompletion(const CpProblem& problem, const Job& job);

}  // namespace fibra
