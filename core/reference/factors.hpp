#pragma once

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/tucker_workspace.hpp"

/// What the reference's workspaces share.
namespace fibra::reference {

/// A · B, or Aᵀ · B.
Matrix product(const Matrix& a, const Matrix& b, bool transposeA = false);

/// The factors of a `CpWorkspace` or an `EntryWorkspace`.
template <class Workspace>
class Factors : public Workspace {
 public:
  Factors(TensorPtr tensor, const CpSetup& setup, MemoryPlan plan)
      : tensor_(std::move(tensor)),
        setup_(setup),
        plan_(std::move(plan)),
        factors_(tensor_->order()) {}

  MemoryPlan plan() const override { return plan_; }
  void setRank(std::size_t rank) override { setup_.rank = rank; }
  void setFactor(std::size_t mode, Matrix factor) override { factors_[mode] = std::move(factor); }
  std::unique_ptr<Lookahead> lookahead() override {
    return std::make_unique<HostLookahead<double>>(
        factors_.size(), factors_[0].columns(),
        [this](std::size_t mode) { return factors_[mode].values(); }, [](std::size_t /*mode*/) {});
  }
  Matrix factor(std::size_t mode) override { return factors_[mode]; }
  Matrix gram(std::size_t mode) override { return product(factors_[mode], factors_[mode], true); }

  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    for (std::size_t i = 0; i < factors_[mode].rows(); ++i) {
      for (std::size_t r = 0; r < rank(); ++r) factors_[mode](i, r) *= scales[r];
    }
  }

 protected:
  const SparseTensor& tensor() const { return *tensor_; }
  std::size_t rank() const { return setup_.rank; }
  double valueScale() const { return setup_.valueScale; }
  double value(std::size_t e) const { return tensor_->values()[e] * setup_.valueScale; }
  Matrix& stored(std::size_t mode) { return factors_[mode]; }

  /// The element-wise product of the entry's factor rows, but for that of `skipped`.
  std::vector<double> rowProduct(std::size_t e, std::size_t skipped) const {
    std::vector<double> result(rank(), 1);
    for (std::size_t n = 0; n < factors_.size(); ++n) {
      if (n == skipped) continue;
      const std::span row = factors_[n].row(tensor_->indices(n)[e]);
      for (std::size_t r = 0; r < rank(); ++r) result[r] *= row[r];
    }
    return result;
  }

 private:
  TensorPtr tensor_;
  CpSetup setup_;
  MemoryPlan plan_;
  std::vector<Matrix> factors_;
};

std::unique_ptr<EntryWorkspace> makeEntryWorkspace(const TensorPtr& tensor, EntryUse use,
                                                   const CpSetup& setup, const MemoryPlan& plan);
std::unique_ptr<TuckerWorkspace> makeTuckerWorkspace(const TensorPtr& tensor,
                                                     const TuckerSetup& setup,
                                                     const MemoryPlan& plan);

}  // namespace fibra::reference
