#include "fibra/cpu/methods/tucker_kernels.hpp"

#include <algorithm>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "methods/tucker_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

/// A fibre is a run of entries that differ only in their last index. Its head is the Kronecker
/// product of the rows that they share, and its tail the sum of their values times their last rows.
/// A row of Y is then Σ headᵀ · tail, a small dense product.
template <class T>
class Fibres {
 public:
  Fibres(const Products<T>& products, const KroneckerShape& shape, double* scratch)
      : products_(products),
        shape_(shape),
        last_(shape.width - 1),
        headLength_(hwy::RoundUpTo(shape.heads(), kTileRows)),
        tailLength_(shape.strides[last_]),
        tails_(scratch),
        sums_(tails_ + kChunkFibres * tailLength_),
        heads_(sums_ + headLength_ * tailLength_) {
    std::fill_n(heads_, kChunkFibres * headLength_, 0.0);
  }

  void sumRow(EntryRange entries, double* y) {
    bool first = true;
    for (std::uint64_t e = entries.begin; first || e < entries.end; first = false) {
      std::size_t count = 0;
      for (; count < kChunkFibres && e < entries.end; ++count) {
        writeHead(indicesOf(e), heads_ + count * headLength_);
        e = writeTail({e, entries.end}, tails_ + count * tailLength_);
      }
      for (std::size_t h = 0; h < headLength_; h += kTileRows) {
        const Band<double> band{
            heads_ + h, 1, headLength_, tails_, count, tailLength_, sums_ + h * tailLength_};
        first ? multiplyBand<double, false>(band) : multiplyBand<double, true>(band);
      }
    }
    constexpr Tag<double> kTag;
    const std::size_t rank = shape_.ranks[last_];
    double* end = y + shape_.rowLength();
    for (std::size_t h = 0, heads = shape_.heads(); h < heads; ++h, y += rank) {
      for (std::size_t c = 0; c < rank; c += kLanes<double>)
        hn::StoreN(hn::Load(kTag, sums_ + h * tailLength_ + c), kTag, y + c, rank - c);
    }
    std::fill(y, end, 0.0);
  }

 private:
  const Index* indicesOf(std::uint64_t e) const { return products_.indices + e * shape_.width; }
  const T* rowOf(std::size_t k, const Index* index) const {
    return products_.tables[k] + index[k] * shape_.strides[k];
  }

  /// Grows the product in place, from its end.
  void writeHead(const Index* index, double* head) const {
    head[0] = 1;
    for (std::size_t k = 0, size = 1; k < last_; size *= shape_.ranks[k++]) {
      const T* HWY_RESTRICT row = rowOf(k, index);
      const std::size_t rank = shape_.ranks[k];
      for (std::size_t p = size; p-- > 0;) {
        const double leading = head[p];
        for (std::size_t r = 0; r < rank; ++r) head[p * rank + r] = leading * row[r];
      }
    }
  }

  /// Returns the next fibre's first entry.
  std::uint64_t writeTail(EntryRange entries, double* HWY_RESTRICT tail) const {
    constexpr Tag<double> kTag;
    constexpr hn::Rebind<T, Tag<double>> kStored;
    const Index* shared = indicesOf(entries.begin);
    for (std::uint64_t e = entries.begin; e < entries.end; ++e) {
      const Index* index = indicesOf(e);
      for (std::size_t k = 0; k < last_; ++k) {
        if (index[k] != shared[k]) return e;
      }
      for (std::size_t k = 0; products_.prefetch && k <= last_; ++k)
        prefetchValues(rowOf(k, indicesOf(e + kPrefetchEntries)), shape_.ranks[k]);
      const auto value = hn::Set(kTag, products_.values[e]);
      const T* row = rowOf(last_, index);
      for (std::size_t c = 0; c < tailLength_; c += kLanes<double>) {
        const auto sum = e == entries.begin ? hn::Zero(kTag) : hn::Load(kTag, tail + c);
        if constexpr (std::is_same_v<T, double>) {
          hn::Store(hn::MulAdd(value, hn::Load(kTag, row + c), sum), kTag, tail + c);
        } else {
          hn::Store(hn::MulAdd(value, hn::PromoteTo(kTag, hn::Load(kStored, row + c)), sum), kTag,
                    tail + c);
        }
      }
    }
    return entries.end;
  }

  const Products<T>& products_;
  const KroneckerShape& shape_;
  std::size_t last_;
  std::size_t headLength_;
  std::size_t tailLength_;
  double* tails_;
  double* sums_;
  double* heads_;
};

template <class T>
void sumKronecker(const Products<T>& products, const KroneckerShape& shape,
                  const std::uint64_t* offsets, std::size_t rows, double* scratch, double* y) {
  [[maybe_unused]] const FlushSubnormals flush;
  Fibres<T> fibres(products, shape, scratch);
  for (std::size_t row = 0; row < rows; ++row)
    fibres.sumRow({offsets[row], offsets[row + 1]}, y + row * shape.rowLength());
}

template <class T>
void projectRows(const double* y, std::size_t rows, std::size_t rowLength, const double* directions,
                 std::size_t stride, double* scratch, double* cross, T* u) {
  [[maybe_unused]] const FlushSubnormals flush;
  for (std::size_t i = 0; i < rows; i += kTileRows) {
    multiplyBand<double, false>(
        {y + i * rowLength, rowLength, 1, directions, rowLength, stride, scratch + i * stride});
  }
  for (std::size_t k = 0; k < rowLength; k += kTileRows)
    multiplyBand<double, true>({y + k, 1, rowLength, scratch, rows, stride, cross + k * stride});
  for (std::size_t k = 0; k < rows * stride; ++k) u[k] = static_cast<T>(scratch[k]);
}

TuckerKernels<double> doubleTuckerKernels() {
  return {&sumKronecker<double>, &projectRows<double>};
}
TuckerKernels<float> floatTuckerKernels() { return {&sumKronecker<float>, &projectRows<float>}; }

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleTuckerKernels);
HWY_EXPORT(floatTuckerKernels);

template <>
TuckerKernels<double> tuckerKernels() {
  return HWY_DYNAMIC_DISPATCH(doubleTuckerKernels)();
}

template <>
TuckerKernels<float> tuckerKernels() {
  return HWY_DYNAMIC_DISPATCH(floatTuckerKernels)();
}

}  // namespace fibra::cpu
#endif
