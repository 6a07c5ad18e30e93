#pragma once

#include "fibra/compute/backend.hpp"

/// The CP methods that visit the model at each stored entry. For an entry e and a mode, π_e is the
/// element-wise product of the other modes' factor rows, and x_e its value times the value scale.
namespace fibra {

/// With m_e the model at entry e.
struct EntrySums {
  double valueTimesModel = 0;  ///< Σ x m
  double squaredResidual = 0;  ///< Σ (x − m)²
  double valueTimesLog = 0;    ///< Σ x log max(m, `floor`), for `EntryUse::Poisson` only.
};

/// One mode's turn in CP-APR (Chi and Kolda), whose other factors have columns of unit sum.
///
/// 1. Where the mode's last Φ was above 1 and the factor is below `stuckBelow`, add `lift` to it.
///    There is no last Φ after `setFactor`.
/// 2. B = the factor, with column r times `weights[r]`.
/// 3. Up to `innerIterations` times: Φ(i, :) = Σ x_e π_e / max(B(i, :) · π_e, `floor`) over row i's
///    entries. Stop if the violation, the largest |min(B / valueScale, 1 − Φ)| over all rows and
///    columns, is below `tolerance`. Otherwise B = B ∘ Φ.
/// 4. The factor becomes B with each column over its sum; a column that sums to 0 stays.
struct PoissonStep {
  std::vector<double> weights;
  std::size_t innerIterations = 10;
  double tolerance = 1e-4;
  double lift = 0.01;
  double stuckBelow = 1e-10;
  double floor = 1e-10;  ///< At least 1e-30, so that FP32 holds it.
  /// Once it is requested, steps 1 and 3 may leave out any row. The model stays whole.
  std::stop_token stop{};
};

struct PoissonUpdate {
  std::vector<double> weights;  ///< The sums of B's columns.
  double violation = 0;         ///< Of the last Φ.
  std::size_t updates = 0;      ///< How often B changed.
};

/// For each row u of a factor, G = Σ π_e π_eᵀ + ρ I and b = Σ x_e π_e over the row's entries, where
/// ρ = `ridge` + `jitter` · trace(Σ π_e π_eᵀ). A row whose Σ π_e π_eᵀ is zero becomes zero.
/// Precision is that of the stored factors, but a G that is nearly singular is kept in FP64.
struct RowSolve {
  double ridge = 0;
  double jitter = 1e-13;  ///< Keeps a row with too few entries near its solution of least norm.
  /// With 0, u = G⁻¹ b. Otherwise, so many times and from the present u, for r rising:
  /// u[r] = max(0, u[r] + (b[r] − G(r, :) · u) / G(r, r)).
  std::size_t nonNegativeSweeps = 0;
  /// Once it is requested, any row may be left as it is.
  std::stop_token stop{};
};

/// A tensor and its factors in a device's memory, on the terms of `CpWorkspace`.
class EntryWorkspace {
 public:
  virtual ~EntryWorkspace() = default;

  virtual MemoryPlan plan() const = 0;
  virtual void setRank(std::size_t rank) = 0;
  virtual void setFactor(std::size_t mode, Matrix factor) = 0;
  virtual Matrix factor(std::size_t mode) = 0;
  virtual Matrix gram(std::size_t mode) = 0;
  virtual void scaleColumns(std::size_t mode, std::span<const double> scales) = 0;
  virtual DeviceFactors* deviceFactors() { return nullptr; }
  virtual std::unique_ptr<Lookahead> lookahead() { return nullptr; }

  /// Of the model that the factors and these weights make.
  virtual EntrySums entrySums(std::span<const double> weights, double floor) = 0;
  /// If prepared for `EntryUse::Poisson`.
  virtual PoissonUpdate updatePoisson(std::size_t mode, const PoissonStep& step) = 0;
  /// If prepared for `EntryUse::RowSolves`.
  virtual void solveRows(std::size_t mode, const RowSolve& solve) = 0;
};

}  // namespace fibra
