#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/expression/step.hpp"

/// Running one step on its inputs. A step that is planned dense gives a full tensor, and any other
/// may. Results have unlabelled modes, or those of an input.
namespace fibra::expression {

using Tensors = std::span<const TensorPtr>;

TensorPtr runPass(const Step& step, Tensors inputs, const Job& job);

/// `Constant`, `Arrange`, `Diagonal` and `Union`
TensorPtr runStructural(const Step& step, Tensors inputs, const Job& job);

TensorPtr withoutZeros(const TensorPtr& tensor);
/// It empties the parts.
Coordinates concatenated(std::vector<Coordinates>& parts, std::size_t order);

/// The steps that a back end computes. It keeps the last matrix that it prepared, so a chain of
/// products plans it, and brings it to a GPU, once.
class Products {
 public:
  TensorPtr run(const Step& step, Tensors inputs, const Backend& backend, const ProductSetup& setup,
                const Job& job);
  /// Of the last run.
  bool streamed() const { return streamed_; }

 private:
  struct Call;

  TensorPtr sparseByDense(const Call& call);
  TensorPtr sparseBySparse(const Call& call);
  TensorPtr denseByDense(const Call& call);
  TensorPtr sampled(const Call& call);
  TensorPtr masked(const Call& call);
  TensorPtr mttkrp(const Call& call);

  bool streamed_ = false;
  std::tuple<TensorPtr, std::size_t, const Backend*> preparedFor_;
  std::unique_ptr<SparseOperand> prepared_;
};

template <class... Arguments>
TensorPtr shared(Arguments&&... arguments) {
  return std::make_shared<const SparseTensor>(std::forward<Arguments>(arguments)...);
}

}  // namespace fibra::expression
