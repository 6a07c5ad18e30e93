#pragma once

#include <unordered_map>

#include "fibra/compute/kept_arrays.hpp"
#include "fibra/expression/planning/placement.hpp"

/// Running one step on its inputs. A step that is planned dense gives a full tensor, and any other
/// may. Results have unlabelled modes, or those of an input.
namespace fibra::expression {

using Tensors = std::span<const TensorPtr>;

TensorPtr runPass(const Step& step, Tensors inputs, const Job& job);

/// `Constant`, `Arrange`, `Diagonal` and `Union`
TensorPtr runStructural(const Step& step, Tensors inputs, const Job& job);

TensorPtr withoutZeros(const TensorPtr& tensor);
/// Joins the parts, and empties them.
Coordinates concatenated(std::vector<Coordinates>& parts, std::size_t order);

/// The steps that a back end computes. It keeps the last matrix that it prepared, so a chain of
/// products plans it once. A GPU keeps the operands and results that it will read again.
class Products {
 public:
  /// For the steps of one schedule. A result must live until its last reader has run.
  explicit Products(std::span<const PlacedStep> steps);

  TensorPtr run(const Step& step, Tensors inputs, const Backend& backend, ProductSetup setup,
                const Job& job);
  /// Of the last run.
  bool streamed() const { return streamed_; }
  /// Frees all that it holds on a device.
  void leaveDevice();

 private:
  struct Call;

  TensorPtr compute(const Call& call);
  TensorPtr sparseByDense(const Call& call);
  TensorPtr sparseBySparse(const Call& call);
  TensorPtr denseByDense(const Call& call);
  TensorPtr sampled(const Call& call);
  TensorPtr masked(const Call& call);
  TensorPtr mttkrp(const Call& call);

  bool streamed_ = false;
  std::unordered_map<const Step*, std::size_t> readsOnGpu_;  ///< Those that are still to come.
  std::unique_ptr<KeptArrays> kept_;
  std::tuple<TensorPtr, std::size_t, const Backend*> preparedFor_;
  std::unique_ptr<SparseOperand> prepared_;
};

template <class... Arguments>
TensorPtr shared(Arguments&&... arguments) {
  return std::make_shared<const SparseTensor>(std::forward<Arguments>(arguments)...);
}

}  // namespace fibra::expression
