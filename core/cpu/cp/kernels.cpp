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

/// Vectors of a row that are summed in registers at once.
constexpr std::size_t kPanelVectors = 8;

/// `sumRows` for the `Vectors` vectors from `column` on. `Width` 0 stands for any width.
template <class T, std::size_t Vectors, std::size_t Width>
void sumPanel(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows,
              std::size_t column, T* HWY_RESTRICT out) {
  constexpr Tag<T> kTag;
  const std::size_t width = Width != 0 ? Width : products.width;
  const std::size_t stride = products.stride;
  const bool prefetch = products.prefetch;
  const T* values = products.values;
  const T* tables[Width != 0 ? Width : kMaxCpOrder];
  for (std::size_t k = 0; k < width; ++k) tables[k] = products.tables[k] + column;

  for (std::size_t row = 0; row < rows; ++row) {
    hn::Vec<Tag<T>> sums[Vectors];
    for (auto& sum : sums) sum = hn::Zero(kTag);
    for (std::uint64_t e = offsets[row], end = offsets[row + 1]; e < end; ++e) {
      const Index* index = products.indices + e * width;
      if (prefetch) {
        for (std::size_t k = 0; k < width; ++k) {
          prefetchValues(tables[k] + index[kPrefetchEntries * width + k] * stride,
                         Vectors * kLanes<T>);
        }
      }
      const auto value = hn::Set(kTag, values[e]);
      const T* last = tables[width - 1] + index[width - 1] * stride;
      if constexpr (Width != 0) {
        // A vector at a time, so that only the sums hold registers.
        for (std::size_t v = 0; v < Vectors; ++v) {
          auto product = value;
          for (std::size_t k = 0; k + 1 < Width; ++k) {
            product =
                hn::Mul(product, hn::Load(kTag, tables[k] + index[k] * stride + v * kLanes<T>));
          }
          sums[v] = hn::MulAdd(product, hn::Load(kTag, last + v * kLanes<T>), sums[v]);
        }
      } else {
        hn::Vec<Tag<T>> product[Vectors];
        for (auto& part : product) part = value;
        for (std::size_t k = 0; k + 1 < width; ++k) {
          const T* factorRow = tables[k] + index[k] * stride;
          for (std::size_t v = 0; v < Vectors; ++v) {
            product[v] = hn::Mul(product[v], hn::Load(kTag, factorRow + v * kLanes<T>));
          }
        }
        for (std::size_t v = 0; v < Vectors; ++v) {
          sums[v] = hn::MulAdd(product[v], hn::Load(kTag, last + v * kLanes<T>), sums[v]);
        }
      }
    }
    for (std::size_t v = 0; v < Vectors; ++v) {
      hn::Store(sums[v], kTag, out + row * stride + column + v * kLanes<T>);
    }
  }
}

template <class T, std::size_t Vectors = kPanelVectors>
auto panelKernel(std::size_t vectors, std::size_t width) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return panelKernel<T, Vectors - 1>(vectors, width);
  }
  if (width == 1) return &sumPanel<T, Vectors, 1>;
  return width == 2 ? &sumPanel<T, Vectors, 2> : &sumPanel<T, Vectors, 0>;
}

template <class T>
void sumRows(const Products<T>& products, const std::uint64_t* offsets, std::size_t rows, T* out) {
  [[maybe_unused]] const FlushSubnormals flush;
  for (std::size_t column = 0; column < products.stride; column += kPanelVectors * kLanes<T>) {
    const std::size_t vectors = (products.stride - column) / kLanes<T>;
    panelKernel<T>(vectors, products.width)(products, offsets, rows, column, out);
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
  return {std::max(kLanes<T>, kTileRows), &sumRows<T>, &updateRows<T>, &descendRows<T>};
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
