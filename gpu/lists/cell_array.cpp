#include "fibra/gpu/lists/cell_array.hpp"

#include <ranges>

#include "fibra/gpu/products/launchers.hpp"

namespace fibra::gpu {

template <class T>
CellArray<T>::CellArray(std::uint64_t rows, std::uint64_t columns, Trace* trace)
    : rows_(rows),
      columns_(columns),
      pitch_(strideOf(Kernel::Dense, columns, sizeof(T))),
      cells_(Place::Device, rows * pitch_ * sizeof(T), "tensor", trace) {}

template <class T>
void CellArray<T>::load(const SparseTensor& tensor, double valueScale, Link& link) {
  const Shape shape = tensor.shape();
  std::vector<std::span<const Index>> indices;
  for (std::size_t n = 0; n < shape.size() && !tensor.isFull(); ++n)
    indices.push_back(tensor.indices(n));
  // The entries are sorted, so their places rise.
  const auto placeOf = [&](std::size_t e) {
    std::uint64_t cell = indices.empty() ? e : 0;
    for (std::size_t n = 0; n < indices.size(); ++n) cell = cell * shape[n] + indices[n][e];
    return cell / columns_ * pitch_ + cell % columns_;
  };
  const std::span values = tensor.values();
  link.send(cells_.data<T>(), rows_ * pitch_, "tensor",
            [&](std::uint64_t begin, std::uint64_t end, T* staged) {
              std::fill_n(staged, end - begin, T{0});
              const auto entries = std::views::iota(std::size_t{0}, values.size());
              for (auto e = std::ranges::lower_bound(entries, begin, {}, placeOf);
                   e != entries.end(); ++e) {
                const std::uint64_t place = placeOf(*e);
                if (place >= end) break;
                staged[place - begin] = static_cast<T>(values[*e] * valueScale);
              }
            });
}

template <class T>
void CellArray<T>::multiply(bool transposed, const T* table, T* result, std::uint64_t stride,
                            Stream& stream) const {
  const std::uint64_t step = stream.device().itemsInLaunch((pitch_ + stride) * sizeof(T),
                                                           2 * columns_ * stride, sizeof(T));
  for (std::uint64_t first = 0; first < rows_; first += step) {
    launchDense<T>(
        stream, {.sizes = denseSizes(std::min(step, rows_ - first), columns_, transposed, stride),
                 .transposed = transposed,
                 .adds = transposed && first > 0,
                 .a = cells_.data<T>() + first * pitch_,
                 .b = table + (transposed ? first * stride : 0),
                 .result = result + (transposed ? 0 : first * stride)});
  }
}

template class CellArray<float>;
template class CellArray<double>;

}  // namespace fibra::gpu
