#include "fibra/cpu/cp/kernels.hpp"

#include <algorithm>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cp/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "fibra/cpu/simd_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace fibra::cpu::HWY_NAMESPACE {
namespace {

/// Adds entries to the sums of `Vectors` vectors from `column` on. `Width` 0 stands for any width.
template <class T, std::size_t Vectors, std::size_t Width>
class PanelSums {
 public:
  HWY_INLINE PanelSums(const Products<T>& products, std::size_t column)
      : width_(products.width),
        stride_(products.stride),
        prefetch_(products.prefetch),
        indices_(products.indices),
        values_(products.values),
        narrowValues_(products.narrowValues),
        last_(products.tables[products.width - 1] + column) {
    for (std::size_t k = 0; k < width(); ++k) tables_[k] = products.tables[k] + column;
  }

  /// `to` = `from` + the entries, where null stands for zeros.
  HWY_INLINE void add(const T* from, EntryRange entries, T* to) const {
    Vector sums[Vectors];
    for (std::size_t v = 0; v < Vectors; ++v)
      sums[v] = from != nullptr ? hn::Load(kTag, from + v * kLanes<T>) : hn::Zero(kTag);
    if (prefetch_ == 0) {
      for (std::uint64_t e = entries.begin; e < entries.end; ++e) addEntry(e, sums);
    } else {
      for (std::uint64_t e = entries.begin; e < entries.end; ++e) {
        prefetchRows(e + kPrefetchEntries);
        addEntry(e, sums);
      }
    }
    for (std::size_t v = 0; v < Vectors; ++v) hn::Store(sums[v], kTag, to + v * kLanes<T>);
  }

 private:
  using Vector = hn::Vec<Tag<T>>;
  static constexpr Tag<T> kTag{};

  HWY_INLINE std::size_t width() const { return Width != 0 ? Width : width_; }
  HWY_INLINE const T* rowOf(std::size_t k, const Index* index) const {
    return tables_[k] + index[k] * stride_;
  }

  HWY_INLINE void prefetchRows(std::uint64_t e) const {
    for (std::size_t k = 0; k < width(); ++k) {
      if (Width != 1 && (prefetch_ >> k & 1U) == 0) continue;
      const T* row = rowOf(k, indices_ + e * width());
      prefetchValues(row, Vectors * kLanes<T>);
      // A row that starts within a cache line reaches into one more.
      if (Vectors * kLanes<T> * sizeof(T) >= kCacheLine && stride_ * sizeof(T) % kCacheLine != 0)
        hwy::Prefetch(row + Vectors * kLanes<T> - 1);
    }
  }

  /// A vector at a time, so that only the sums hold registers.
  HWY_INLINE void addEntry(std::uint64_t e, Vector* sums) const {
    const Vector value = hn::Set(kTag, narrowValues_ != nullptr ? narrowValues_[e] : values_[e]);
    const Index* index = indices_ + e * width();
    const T* rows[Width != 0 ? Width : kMaxCpOrder];
    for (std::size_t k = 0; k + 1 < width(); ++k) rows[k] = rowOf(k, index);
    const T* last = last_ + index[width() - 1] * stride_;
    for (std::size_t v = 0; v < Vectors; ++v) {
      Vector product = value;
      for (std::size_t k = 0; k + 1 < width(); ++k)
        product = hn::Mul(product, hn::Load(kTag, rows[k] + v * kLanes<T>));
      sums[v] = hn::MulAdd(product, hn::Load(kTag, last + v * kLanes<T>), sums[v]);
    }
  }

  std::size_t width_;
  std::size_t stride_;
  unsigned prefetch_;
  const Index* indices_;
  const T* values_;
  const float* narrowValues_;
  const T* last_;
  const T* tables_[Width != 0 ? Width : kMaxCpOrder]{};
};

template <class T, std::size_t Vectors, std::size_t Width>
void sumPanel(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
              std::size_t column, T* HWY_RESTRICT out) {
  const PanelSums<T, Vectors, Width> sums(products, column);
  for (std::size_t row = 0; row < rows; ++row)
    sums.add(nullptr, {offsets[row], offsets[row + 1]}, out + row * products.stride + column);
}

template <class T, std::size_t Vectors, std::size_t Width>
void addPanel(const Products<T>& products, std::uint64_t first, std::span<const Run> runs,
              std::size_t column, T* HWY_RESTRICT out) {
  constexpr std::size_t kRunsAhead = 2;
  const PanelSums<T, Vectors, Width> sums(products, column);
  const auto sumOf = [out = out + column, stride = products.stride](Run run) {
    return out + run.row * stride;
  };
  for (std::size_t r = 0; r < runs.size(); first += runs[r++].count) {
    prefetchValues(sumOf(runs[std::min(r + kRunsAhead, runs.size() - 1)]), Vectors * kLanes<T>);
    sums.add(sumOf(runs[r]), {first, first + runs[r].count}, sumOf(runs[r]));
  }
}

/// Each row is Σ over its fibres of (Σ value · last row) ∘ the shared rows.
template <class T, std::size_t Vectors, bool Prefetch, class Value>
HWY_NOINLINE void sumFibresOf(const Products<T>& products, const Value* values,
                              std::span<const std::uint64_t> offsets, std::size_t column,
                              T* HWY_RESTRICT out) {
  constexpr Tag<T> kTag;
  constexpr std::size_t kStep = kLanes<T>;
  constexpr std::size_t kFibresAhead = 4;
  const std::size_t shared = products.width - 1;
  const std::size_t stride = products.stride;
  const T* first = products.tables[0] + column;
  const T* last = products.tables[shared] + column;
  const Index* indices = products.indices;
  const std::uint32_t* starts = products.fibreStarts;
  const Index* index = products.fibreIndices + offsets[0] * shared;
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    hn::Vec<Tag<T>> sums[Vectors];
    for (auto& sum : sums) sum = hn::Zero(kTag);
    for (std::uint64_t fibre = offsets[row]; fibre < offsets[row + 1]; ++fibre, index += shared) {
      for (std::size_t k = 0; Prefetch && k < shared; ++k)
        prefetchValues(products.tables[k] + column + index[kFibresAhead * shared + k] * stride,
                       Vectors * kStep);
      hn::Vec<Tag<T>> along[Vectors];
      for (auto& sum : along) sum = hn::Zero(kTag);
      std::size_t e = starts[fibre];
      const std::size_t end = starts[fibre + 1];
      do {
        if (Prefetch)
          prefetchValues(last + indices[e + kPrefetchEntries] * stride, Vectors * kStep);
        const auto value = hn::Set(kTag, values[e]);
        const T* gathered = last + indices[e] * stride;
        for (std::size_t v = 0; v < Vectors; ++v)
          along[v] = hn::MulAdd(value, hn::Load(kTag, gathered + v * kStep), along[v]);
      } while (++e < end);
      for (std::size_t k = 1; k < shared; ++k) {
        const T* gathered = products.tables[k] + column + index[k] * stride;
        for (std::size_t v = 0; v < Vectors; ++v)
          along[v] = hn::Mul(along[v], hn::Load(kTag, gathered + v * kStep));
      }
      const T* gathered = first + index[0] * stride;
      for (std::size_t v = 0; v < Vectors; ++v)
        sums[v] = hn::MulAdd(along[v], hn::Load(kTag, gathered + v * kStep), sums[v]);
    }
    for (std::size_t v = 0; v < Vectors; ++v)
      hn::Store(sums[v], kTag, out + row * stride + column + v * kStep);
  }
}

template <class T, std::size_t Vectors>
void sumFibres(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
               std::size_t column, T* out) {
  const auto sum = [&]<class Value>(const Value* values) {
    const auto kernel = products.prefetch != 0 ? sumFibresOf<T, Vectors, true, Value>
                                               : sumFibresOf<T, Vectors, false, Value>;
    kernel(products, values, {offsets, rows + 1}, column, out);
  };
  products.narrowValues != nullptr ? sum(products.narrowValues) : sum(products.values);
}

template <class T>
struct PanelKernels {
  decltype(&sumPanel<T, 1, 0>) sum;
  decltype(&addPanel<T, 1, 0>) add;
  decltype(sum) sumByFibres;
};

template <class T, std::size_t Vectors = kPanelVectors, std::size_t Width = 4>
PanelKernels<T> panelKernels(std::size_t vectors, std::size_t width) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return panelKernels<T, Vectors - 1, Width>(vectors, width);
  }
  if constexpr (Width > 0) {
    if (width != Width) return panelKernels<T, Vectors, Width - 1>(vectors, width);
  }
  return {&sumPanel<T, Vectors, Width>, &addPanel<T, Vectors, Width>, &sumFibres<T, Vectors>};
}

template <class T, class Use>
void forEachPanel(const Products<T>& products, Use use) {
  [[maybe_unused]] const FlushSubnormals flush;
  for (std::size_t column = 0; column < products.stride; column += kPanelVectors * kLanes<T>)
    use(panelKernels<T>((products.stride - column) / kLanes<T>, products.width), column);
}

template <class T>
void sumRows(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows, T* out) {
  forEachPanel(products, [&](PanelKernels<T> panel, std::size_t column) {
    (products.fibreStarts != nullptr ? panel.sumByFibres : panel.sum)(products, offsets, rows,
                                                                      column, out);
  });
}

template <class T>
void addRuns(const Products<T>& products, std::uint64_t first, std::span<const Run> runs, T* out) {
  // Narrow strips go through all their panels together, so that memory is read in whole rows.
  const std::size_t together = products.width == 1 ? 2048 : runs.size();
  while (!runs.empty()) {
    const std::span some = runs.first(std::min(together, runs.size()));
    forEachPanel(products, [&](PanelKernels<T> panel, std::size_t column) {
      panel.add(products, first, some, column, out);
    });
    for (const Run run : some) first += run.count;
    runs = runs.subspan(some.size());
  }
}

template <class T>
void updateRows(const T* m, std::size_t rows, const UpdateBuffers& buffers, T* out) {
  [[maybe_unused]] const FlushSubnormals flush;
  constexpr Tag<double> kTag;
  const std::size_t stride = buffers.stride;
  const std::size_t paddedRows = hwy::RoundUpTo(rows, kTileRows);

  // M, in FP64 and in whole tiles.
  const double* source = nullptr;
  if constexpr (std::is_same_v<T, double>) source = rows == paddedRows ? m : nullptr;
  if (source == nullptr) {
    std::fill(std::copy_n(m, rows * stride, buffers.scratch), buffers.scratch + paddedRows * stride,
              0.0);
    source = buffers.scratch;
  }

  // U = M · transform, and the inner products.
  const double* u = source;
  if (buffers.transform != nullptr) {
    double* product = buffers.scratch + kBlockRows * stride;
    for (std::size_t i = 0; i < rows; i += kTileRows) {
      multiplyBand<double, false>({source + i * stride, stride, 1, buffers.transform, stride,
                                   stride, product + i * stride});
    }
    u = product;
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t c = 0; c < stride; c += kLanes<double>) {
        const auto sum =
            hn::MulAdd(hn::Load(kTag, u + i * stride + c), hn::Load(kTag, source + i * stride + c),
                       hn::Load(kTag, buffers.innerProducts + c));
        hn::Store(sum, kTag, buffers.innerProducts + c);
      }
    }
  }
  if (out != nullptr) {
    for (std::size_t k = 0; k < rows * stride; ++k) out[k] = static_cast<T>(u[k]);
  }

  // The upper triangle of UᵀU.
  for (std::size_t i = 0; i < stride; i += kTileRows) {
    multiplyBand<double, true>({u + i, 1, stride, u, rows, stride, buffers.gram + i * stride},
                               hwy::RoundDownTo(i, kLanes<double>));
  }
}

/// One sweep over transposed rows, so that each lane has a row of its own.
template <std::size_t Vectors>
HWY_INLINE void descend(const Matrix& coupling, const double* HWY_RESTRICT m,
                        double* HWY_RESTRICT u) {
  constexpr Tag<double> kTag;
  constexpr std::size_t kStep = kLanes<double>;
  const std::size_t rank = coupling.rows();
  for (std::size_t r = 0; r < rank; ++r) {
    const double* row = coupling.row(r).data();
    hn::Vec<Tag<double>> best[Vectors];
    for (std::size_t v = 0; v < Vectors; ++v)
      best[v] = hn::Load(kTag, m + r * kBlockRows + v * kStep);
    for (std::size_t q = 0; q < rank; ++q) {
      const auto weight = hn::Set(kTag, row[q]);
      for (std::size_t v = 0; v < Vectors; ++v)
        best[v] = hn::NegMulAdd(weight, hn::Load(kTag, u + q * kBlockRows + v * kStep), best[v]);
    }
    for (std::size_t v = 0; v < Vectors; ++v)
      hn::Store(hn::Max(best[v], hn::Zero(kTag)), kTag, u + r * kBlockRows + v * kStep);
  }
}

template <class T>
void descendRows(const T* m, std::size_t rows, const DescentBuffers& buffers, T* u) {
  [[maybe_unused]] const FlushSubnormals flush;
  constexpr std::size_t kVectors = std::min(kPanelVectors, kBlockRows / kLanes<double>);
  const NonNegativeStep& step = *buffers.step;
  const std::size_t stride = buffers.stride;
  const std::size_t rank = step.coupling.rows();
  double* targets = buffers.scratch;
  double* columns = buffers.scratch + kBlockRows * stride;
  if (rows < kBlockRows) std::fill_n(buffers.scratch, 2 * kBlockRows * stride, 0.0);
  for (std::size_t r = 0; r < rank; ++r) {
    const double targetScale = step.mttkrpScales[r];
    const double startScale = step.startScales[r];
    for (std::size_t i = 0; i < rows; ++i) {
      targets[r * kBlockRows + i] = m[i * stride + r] * targetScale;
      columns[r * kBlockRows + i] = u[i * stride + r] * startScale;
    }
  }
  for (std::size_t first = 0; first < rows; first += kVectors * kLanes<double>) {
    for (std::size_t sweep = 0; sweep < step.sweeps; ++sweep)
      descend<kVectors>(step.coupling, targets + first, columns + first);
  }
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t r = 0; r < rank; ++r) {
      u[i * stride + r] = static_cast<T>(columns[r * kBlockRows + i]);
      buffers.innerProducts[r] += columns[r * kBlockRows + i] * m[i * stride + r];
    }
  }
}

template <class T>
Kernels<T> kernelTable() {
  return {std::max(kLanes<T>, kTileRows), &sumRows<T>, &addRuns<T>, &updateRows<T>,
          &descendRows<T>};
}

Kernels<double> doubleKernels() { return kernelTable<double>(); }
Kernels<float> floatKernels() { return kernelTable<float>(); }
const char* targetName() {
  if (HWY_TARGET == HWY_NEON_WITHOUT_AES) return "NEON";
  return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
}

}  // namespace
}  // namespace fibra::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::cpu {

HWY_EXPORT(doubleKernels);
HWY_EXPORT(floatKernels);
HWY_EXPORT(targetName);

template <>
Kernels<double> kernels() {
  return HWY_DYNAMIC_DISPATCH(doubleKernels)();
}

template <>
Kernels<float> kernels() {
  return HWY_DYNAMIC_DISPATCH(floatKernels)();
}

std::string instructionSet() { return HWY_DYNAMIC_DISPATCH(targetName)(); }

}  // namespace fibra::cpu
#endif
