#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fibra/cpu/cp/kernels.hpp"

namespace fibra::cpu {

/// A factor, or any other table, with rows padded to the stride.
template <class T>
using Table = Buffer<T>;

/// Receives up to `kBlockRows` finished rows of an MTTKRP, from `firstRow` on. Tasks run in
/// parallel, each with its blocks in order; how rows fall into tasks does not depend on the
/// threads.
template <class T>
using RowSink =
    std::function<void(std::size_t task, std::size_t firstRow, std::size_t rows, const T* block)>;

/// What every layout is built with.
template <class T>
struct LayoutSetup {
  TensorPtr tensor;
  Kernels<T> kernels;
  std::size_t stride = 0;
  std::size_t maxTasks = 0;  ///< Task numbers stay below this.
  double valueScale = 1;
  Trace* trace = nullptr;
  /// The scaled values are stored in FP32, which holds each of them exactly.
  bool narrowValues = false;
};

/// Whether a layout may read the tensor's own values and scale its sums instead. Sums of values
/// that are this far from 1 are still far from the ends of FP64's range.
inline bool canDeferScale(double valueScale) {
  return valueScale >= 0x1p-64 && valueScale <= 0x1p64;
}

/// A way to store a tensor for MTTKRP.
template <class T>
class Layout {
 public:
  virtual ~Layout() = default;

  struct Request {
    std::size_t mode = 0;
    std::size_t rank = 0;
    /// Where the sink will put its rows, so a layout may sum there. It can be the mode's own
    /// factor, which an MTTKRP does not read.
    T* result = nullptr;
    RowSink<T> sink;
    const char* name = "";        ///< For the trace.
    std::uint64_t sinkFlops = 0;  ///< Likewise.
  };

  /// Hands every row of the mode's MTTKRP to the sink.
  virtual void mttkrp(const std::vector<Table<T>>& factors, const Request& request) = 0;

  /// For factors of another stride, up to the first.
  virtual void setStride(std::size_t stride) = 0;

  /// Drops whatever was computed from the mode's old factor.
  virtual void factorChanged(std::size_t /*mode*/) {}
};

struct Split;

template <class T>
std::unique_ptr<Layout<T>> makeSortedLayout(const LayoutSetup<T>& setup, const Job& job);
template <class T>
std::unique_ptr<Layout<T>> makeSplitLayout(const LayoutSetup<T>& setup, const Split& split,
                                           const Job& job);
template <class T>
std::unique_ptr<Layout<T>> makeDenseLayout(const LayoutSetup<T>& setup);
template <class T>
std::unique_ptr<Layout<T>> makeLeanLayout(const LayoutSetup<T>& setup);

}  // namespace fibra::cpu
