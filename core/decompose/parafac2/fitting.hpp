#pragma once

#include "fibra/decompose/iteration.hpp"
#include "fibra/decompose/parafac2.hpp"
#include "fibra/decompose/parafac2/stacked_slices.hpp"

namespace fibra {

/// X_k ≈ P_k H diag(a_k) Cᵀ, with orthonormal P_k. An iteration takes two SpMMs. Between them, with
/// W_k = X_k C, each P_k is W_k Z_k for a small Z_k, so that P, H and A are improved without the
/// data.
class Parafac2Fitting final : public Fitting {
 public:
  Parafac2Fitting(const Backend& backend, const StackedSlices& data, const Parafac2Options& options,
                  const Job& job);

  MemoryPlan plan() const override { return forward_->plan(); }
  void begin(std::size_t start, const std::stop_token& stop) override;
  /// All the modes are one.
  bool update(std::size_t mode) override;
  IterationResult endIteration() override;
  bool extrapolate(double step) override;
  void retreat() override;

  struct State {
    Matrix a;
    Matrix h;
    Matrix c;
  };
  const State& state() const { return now_; }
  void resume(State state);

  /// The stacked P_k H of the present state.
  Matrix profiles();

 private:
  Matrix times(SparseOperand& operand, const Matrix& dense, std::size_t rows) const;
  /// Finds W, and each W_kᵀW_k.
  void project();
  bool clips() const { return options_.nonNegative && signedLeft_ == 0; }
  /// Finds each Z_k, and P_kᵀW_k.
  void turn();
  void improveSmallFactors();
  /// The stacked P_k H, with `weighted` times diag(a_k).
  Matrix stacked(bool weighted) const;
  void solve(Matrix& factor, Matrix right, Matrix gram, bool nonNegative) const;

  const StackedSlices& data_;
  const Parafac2Options& options_;
  Job job_;
  CompressedRows transposed_;
  std::unique_ptr<SparseOperand> forward_;
  std::unique_ptr<SparseOperand> backward_;
  double squares_ = 0;
  double fit_ = 0;
  State now_;
  std::optional<State> before_;
  bool retreated_ = false;
  std::size_t signedLeft_ = 0;  ///< Iterations for which a non-negative fit still has free signs.
  Matrix w_;
  std::vector<Matrix> grams_;
  std::vector<Matrix> turns_;
  std::vector<Matrix> projected_;
};

}  // namespace fibra
