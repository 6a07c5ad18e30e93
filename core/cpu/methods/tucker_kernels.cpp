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

/// A row's entries form a tree, whose level k groups those that share their indices up to k. A
/// node's sum is Σ head ⊗ tail over its children, a small dense product: a child's head is its
/// factor's row, and its tail its own sum. A leaf is a fibre, and sums its values times their rows.
template <class T>
class Fibres {
 public:
  Fibres(const Products<T>& products, const KroneckerShape& shape, double* scratch)
      : products_(products), shape_(shape), last_(shape.width - 1), sums_(scratch) {
    scratch += shape.sumsRoom(0);
    for (std::size_t k = 0; k < last_; ++k) {
      levels_[k] = {scratch, shape.headLength(k), scratch + kChunkFibres * shape.headLength(k),
                    shape.sumsLength(k + 1)};
      std::fill(levels_[k].heads, levels_[k].tails, 0.0);
      scratch += shape.levelRoom(k);
    }
  }

  void sumRow(EntryRange entries, double* y) {
    double* end = y + shape_.rowLength();
    if (entries.begin < entries.end) {
      sumNode(0, entries, sums_);
      constexpr Tag<double> kTag;
      const std::size_t rank = shape_.ranks[last_];
      for (std::size_t h = 0, heads = shape_.heads(); h < heads; ++h, y += rank) {
        const double* sums = sums_ + h * shape_.strides[last_];
        for (std::size_t c = 0; c < rank; c += kLanes<double>)
          hn::StoreN(hn::LoadU(kTag, sums + c), kTag, y + c, rank - c);
      }
    }
    std::fill(y, end, 0.0);
  }

 private:
  /// Room for a chunk of children.
  struct Level {
    double* heads;
    std::size_t headLength;
    double* tails;
    std::size_t tailLength;
  };

  const Index* indicesOf(std::uint64_t e) const { return products_.indices + e * shape_.width; }
  const T* rowOf(std::size_t k, const Index* index) const {
    return products_.tables[k] + index[k] * shape_.strides[k];
  }
  static bool agreeBefore(std::size_t k, const Index* a, const Index* b) {
    while (k > 0 && a[k - 1] == b[k - 1]) --k;
    return k == 0;
  }

  /// For the entries that share the first one's indices before k. Returns their end.
  std::uint64_t sumNode(std::size_t k, EntryRange entries, double* sums) const {
    if (k == last_) return writeTail(entries, sums);
    const auto [heads, headLength, tails, tailLength] = levels_[k];
    std::uint64_t e = entries.begin;
    const auto goesOn = [&] {
      return e < entries.end && agreeBefore(k, indicesOf(e), indicesOf(entries.begin));
    };
    for (bool first = true; goesOn(); first = false) {
      std::size_t count = 0;
      for (; count < kChunkFibres && goesOn(); ++count) {
        const T* HWY_RESTRICT row = rowOf(k, indicesOf(e));
        for (std::size_t r = 0; r < shape_.ranks[k]; ++r) heads[count * headLength + r] = row[r];
        double* tail = tails + count * tailLength;
        e = k + 1 == last_ ? writeTail({e, entries.end}, tail)
                           : sumNode(k + 1, {e, entries.end}, tail);
      }
      for (std::size_t h = 0; h < headLength; h += kTileRows) {
        const Band<double> band{heads + h, 1,          headLength,           tails,
                                count,     tailLength, sums + h * tailLength};
        first ? multiplyBand<double, false>(band) : multiplyBand<double, true>(band);
      }
    }
    return e;
  }

  /// Returns the next fibre's first entry.
  std::uint64_t writeTail(EntryRange entries, double* HWY_RESTRICT tail) const {
    constexpr Tag<double> kTag;
    constexpr hn::Rebind<T, Tag<double>> kStored;
    const Index* shared = indicesOf(entries.begin);
    for (std::uint64_t e = entries.begin; e < entries.end; ++e) {
      const Index* index = indicesOf(e);
      if (!agreeBefore(last_, index, shared)) return e;
      for (std::size_t k = 0; products_.prefetch != 0 && k <= last_; ++k)
        prefetchValues(rowOf(k, indicesOf(e + kPrefetchEntries)), shape_.ranks[k]);
      const auto value = hn::Set(kTag, products_.values[e]);
      const T* row = rowOf(last_, index);
      for (std::size_t c = 0; c < shape_.strides[last_]; c += kLanes<double>) {
        const auto sum = e == entries.begin ? hn::Zero(kTag) : hn::LoadU(kTag, tail + c);
        if constexpr (std::is_same_v<T, double>) {
          hn::StoreU(hn::MulAdd(value, hn::Load(kTag, row + c), sum), kTag, tail + c);
        } else {
          hn::StoreU(hn::MulAdd(value, hn::PromoteTo(kTag, hn::Load(kStored, row + c)), sum), kTag,
                     tail + c);
        }
      }
    }
    return entries.end;
  }

  const Products<T>& products_;
  const KroneckerShape& shape_;
  std::size_t last_;
  double* sums_;
  std::array<Level, kMaxCpOrder> levels_{};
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
