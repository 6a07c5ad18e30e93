#include "fibra/cpu/cp/row_sums.hpp"
#include "fibra/cpu/dense/dense_tree.hpp"

namespace fibra::cpu {
namespace {

/// A full tensor in FP64 is read where it lies, and any other is copied to an array.
template <class T>
class DenseLayout final : public Layout<T> {
 public:
  explicit DenseLayout(const LayoutSetup<T>& setup)
      : setup_(setup),
        tree_(cellsOfTensor(), setup.tensor->shape(), false, setup.trace),
        current_(setup.tensor->order()) {}

  void mttkrp(const std::vector<Table<T>>& factors,
              const typename Layout<T>::Request& request) override {
    const std::size_t stride = setup_.stride;
    for (std::size_t n = 0; n < factors.size(); ++n) {
      if (n == request.mode || current_[n]) continue;
      tree_.setFactor(n, factors[n].data(), stride, request.rank);
      current_[n] = true;
    }
    const Strands<const T> columns = tree_.mttkrp(request.mode, request.rank);
    const std::size_t length = setup_.tensor->length(request.mode);
    const TraceScope scope(setup_.trace, {.name = request.name,
                                          .bytes = 2 * length * stride * sizeof(T),
                                          .flops = request.sinkFlops,
                                          .mode = request.mode + 1});
    forRowBlocks(length, setup_.maxTasks,
                 [&](std::size_t task, std::size_t first, std::size_t rows) {
                   Buffer<T> block(rows * stride, 0);
                   for (std::size_t r = 0; r < request.rank; ++r) {
                     for (std::size_t i = 0; i < rows; ++i)
                       block[i * stride + r] = columns[r][first + i] * deferredScale_;
                   }
                   request.sink(task, first, rows, block.data());
                 });
  }

  void setStride(std::size_t stride) override { setup_.stride = stride; }
  void factorChanged(std::size_t mode) override { current_[mode] = false; }

 private:
  const T* cellsOfTensor() {
    if constexpr (std::is_same_v<T, double>) {
      if (setup_.tensor->isFull() && canDeferScale(setup_.valueScale)) {
        deferredScale_ = setup_.valueScale;
        return setup_.tensor->values().data();
      }
    }
    copy_ = denseCells<T>(*setup_.tensor, setup_.valueScale, 0);
    return copy_.data();
  }

  LayoutSetup<T> setup_;
  Buffer<T> copy_;
  T deferredScale_ = 1;
  DenseTree<T> tree_;
  std::vector<bool> current_;  ///< Whether the tree has each mode's factor as it is.
};

}  // namespace

template <class T>
std::unique_ptr<Layout<T>> makeDenseLayout(const LayoutSetup<T>& setup) {
  return std::make_unique<DenseLayout<T>>(setup);
}

template std::unique_ptr<Layout<float>> makeDenseLayout(const LayoutSetup<float>&);
template std::unique_ptr<Layout<double>> makeDenseLayout(const LayoutSetup<double>&);

}  // namespace fibra::cpu
