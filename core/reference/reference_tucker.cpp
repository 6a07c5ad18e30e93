#include "fibra/reference/factors.hpp"

namespace fibra::reference {
namespace {

class PlainTuckerWorkspace final : public TuckerWorkspace {
 public:
  PlainTuckerWorkspace(TensorPtr tensor, double valueScale, MemoryPlan plan)
      : tensor_(std::move(tensor)),
        valueScale_(valueScale),
        plan_(std::move(plan)),
        factors_(tensor_->order()) {}

  MemoryPlan plan() const override { return plan_; }
  void setFactor(std::size_t mode, const Matrix& factor) override { factors_[mode] = factor; }
  Matrix factor(std::size_t mode) override { return factors_[mode]; }

  Projection project(std::size_t mode, const Matrix& directions) override {
    Matrix y(tensor_->length(mode), directions.rows());
    for (std::size_t e = 0; e < tensor_->entryCount(); ++e) {
      for (std::size_t k = 0; k < y.columns(); ++k) {
        double term = tensor_->values()[e] * valueScale_;
        for (std::size_t n = factors_.size(), rest = k; n-- > 0;) {
          if (n == mode) continue;
          term *= factors_[n](tensor_->indices(n)[e], rest % factors_[n].columns());
          rest /= factors_[n].columns();
        }
        y(tensor_->indices(mode)[e], k) += term;
      }
    }
    const Matrix& u = factors_[mode] = product(y, directions);
    return {product(u, u, true), product(y, u, true)};
  }

  void transformFactor(std::size_t mode, const Matrix& transform) override {
    factors_[mode] = product(factors_[mode], transform);
  }

 private:
  TensorPtr tensor_;
  double valueScale_;
  MemoryPlan plan_;
  std::vector<Matrix> factors_;
};

}  // namespace

std::unique_ptr<TuckerWorkspace> makeTuckerWorkspace(const TensorPtr& tensor,
                                                     const TuckerSetup& setup,
                                                     const MemoryPlan& plan) {
  return std::make_unique<PlainTuckerWorkspace>(tensor, setup.valueScale, plan);
}

}  // namespace fibra::reference
