#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/cp/layout.hpp"
#include "fibra/cpu/cp/row_sums.hpp"

namespace fibra::cpu {
namespace {

constexpr std::size_t kBatchEntries = 64;
constexpr std::size_t kSampleEntries = 1 << 12;

/// No copy of the tensor. Each thread owns a range of output rows that holds an equal share of the
/// entries, scans the mode's indices, and adds the entries that are its own.
template <class T>
class LeanLayout final : public Layout<T> {
 public:
  explicit LeanLayout(const LayoutSetup<T>& setup) : setup_(setup) {}

  void mttkrp(const std::vector<Table<T>>& factors,
              const typename Layout<T>::Request& request) override {
    const SparseTensor& tensor = *setup_.tensor;
    const std::size_t stride = setup_.stride;
    const std::uint64_t gathered = tensor.entryCount() * tensor.order() * stride;
    const std::uint64_t entryBytes =
        tensor.entryCount() * (tensor.order() * sizeof(Index) + sizeof(double));
    std::uint64_t held = 0;
    for (const Table<T>& factor : factors) held += factor.size();
    const TraceScope scope(setup_.trace,
                           {.name = request.name,
                            .bytes = entryBytes + gathered * sizeof(T),
                            .flops = gathered + request.sinkFlops,
                            .rereadBytes = (gathered - std::min(gathered, held)) * sizeof(T),
                            .tableBytes = held * sizeof(T),
                            .mode = request.mode + 1});

    const std::vector<Index> bounds = ownerBounds(request.mode);
    parallelFor(bounds.size() - 1, [&](std::size_t owner) {
      sumOwnRows(factors, request.mode, bounds[owner], bounds[owner + 1], request.result);
    });
    forRowBlocks(tensor.length(request.mode), setup_.maxTasks,
                 [&](std::size_t task, std::size_t first, std::size_t rows) {
                   request.sink(task, first, rows, request.result + first * stride);
                 });
  }

  void setStride(std::size_t stride) override { setup_.stride = stride; }

 private:
  /// Quantiles of a sample of the mode's indices.
  std::vector<Index> ownerBounds(std::size_t mode) const {
    const std::span indices = setup_.tensor->indices(mode);
    std::vector<Index> sample;
    for (std::size_t e = 0; e < indices.size(); e += indices.size() / kSampleEntries + 1)
      sample.push_back(indices[e]);
    std::ranges::sort(sample);
    const std::size_t owners = sample.empty() ? 1 : availableThreads();
    std::vector<Index> bounds{0};
    for (std::size_t owner = 1; owner < owners; ++owner)
      bounds.push_back(sample[sample.size() * owner / owners]);
    bounds.push_back(setup_.tensor->length(mode));
    return bounds;
  }

  void sumOwnRows(const std::vector<Table<T>>& factors, std::size_t mode, Index first, Index end,
                  T* result) const {
    const SparseTensor& tensor = *setup_.tensor;
    const std::size_t stride = setup_.stride;
    const std::vector<std::size_t> others = modeRange(0, tensor.order(), mode);
    const std::size_t width = others.size();
    const std::span rows = tensor.indices(mode);
    std::fill(result + first * stride, result + end * stride, T{0});

    // The kernel makes each entry of a batch a row of its own.
    std::array<std::uint64_t, kBatchEntries + 1> offsets{};
    std::iota(offsets.begin(), offsets.end(), 0);
    std::array<Index, kBatchEntries * kMaxCpOrder> indices{};
    std::array<T, kBatchEntries> values{};
    std::array<std::size_t, kBatchEntries> batch{};
    Buffer<T> terms(kBatchEntries * stride);
    Products<T> products{
        .width = width, .indices = indices.data(), .values = values.data(), .stride = stride};
    for (std::size_t k = 0; k < width; ++k) products.tables[k] = factors[others[k]].data();

    for (std::size_t next = 0; next < rows.size(); StopScope::check()) {
      std::size_t count = 0;
      for (; next < rows.size() && count < kBatchEntries; ++next) {
        batch[count] = next;
        count += static_cast<std::size_t>(rows[next] - first < end - first);
      }
      for (std::size_t b = 0; b < count; ++b) {
        for (std::size_t k = 0; k < width; ++k)
          indices[b * width + k] = tensor.indices(others[k])[batch[b]];
        values[b] = static_cast<T>(tensor.values()[batch[b]] * setup_.valueScale);
      }
      setup_.kernels.sumRows(products, offsets.data(), count, terms.data());
      for (std::size_t b = 0; b < count; ++b) {
        T* row = result + rows[batch[b]] * stride;
        for (std::size_t column = 0; column < stride; ++column)
          row[column] += terms[b * stride + column];
      }
    }
  }

  LayoutSetup<T> setup_;
};

}  // namespace

template <class T>
std::unique_ptr<Layout<T>> makeLeanLayout(const LayoutSetup<T>& setup) {
  return std::make_unique<LeanLayout<T>>(setup);
}

template std::unique_ptr<Layout<float>> makeLeanLayout(const LayoutSetup<float>&);
template std::unique_ptr<Layout<double>> makeLeanLayout(const LayoutSetup<double>&);

}  // namespace fibra::cpu
