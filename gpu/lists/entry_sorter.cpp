#include "fibra/gpu/lists/entry_sorter.hpp"

#include <algorithm>

#include "fibra/gpu/lists/launchers.hpp"
#include "fibra/gpu/runtime/sort.hpp"

namespace fibra::gpu {

template <class T>
EntrySorter<T>::EntrySorter(Shape shape, std::uint32_t entries, Trace* trace)
    : shape_(std::move(shape)),
      entries_(entries),
      indices_(Place::Device, sizeof(Index) * entries * shape_.size(), "tensor to sort", trace),
      values_(Place::Device, sizeof(T) * entries, "tensor to sort", trace),
      arrays_(Place::Device, sizeof(Index) * entries * 4, "keys to sort", trace),
      space_(Place::Device, sortingSpace(entries), "sort's work space", trace) {}

template <class T>
void EntrySorter<T>::upload(const SparseTensor& tensor, double valueScale, const Job& job,
                            Stream& stream) {
  constexpr std::size_t kChunk = 1 << 22;
  std::vector<T> scaled;
  for (std::size_t first = 0; first < entries_; first += kChunk) {
    job.report(
        {.activity = "Sending the tensor", .fraction = static_cast<double>(first) / entries_});
    job.throwIfStopped();
    scaled.resize(std::min(kChunk, entries_ - first));
    for (std::size_t mode = 0; mode < shape_.size(); ++mode) {
      stream.upload(indices_.data<Index>() + mode * entries_ + first, &tensor.indices(mode)[first],
                    scaled.size() * sizeof(Index), "Upload tensor");
    }
    std::ranges::transform(tensor.values().subspan(first, scaled.size()), scaled.begin(),
                           [&](double value) { return static_cast<T>(value * valueScale); });
    stream.upload(values_.data<T>() + first, scaled.data(), scaled.size() * sizeof(T),
                  "Upload tensor");
    stream.synchronize();
  }
}

template <class T>
TupleKey EntrySorter<T>::keyOf(ModeRun run) const {
  TupleKey key{indices_.data<Index>() + std::size_t{run.first} * entries_, {}, run.count, entries_};
  std::copy_n(shape_.begin() + run.first, run.count, key.lengths);
  return key;
}

template <class T>
void EntrySorter<T>::sortInto(const RowList<T>& list, const CopyKeys& keys, Stream& stream) {
  const auto array = [&](std::size_t k) { return arrays_.data<std::uint32_t>() + k * entries_; };
  SortedArray sortKeys{array(0), array(1)};
  SortedArray order{array(2), array(3)};
  // The sort is stable, so the last key comes first.
  for (const std::size_t k : {1, 0}) {
    launchTupleKeys(stream, keyOf(keys[k]), order.current, k == 1, sortKeys.current);
    sortPairs(stream, sortKeys, order, entries_, keys[k].tuples(shape_), space_.data());
  }
  for (std::size_t k = 0; k < keys.size(); ++k)
    launchTupleKeys(stream, keyOf(keys[k]), order.current, false, list.indices + k * entries_);
  launchReorder(stream, values_.data<T>(), order.current, entries_, list.values);
}

template class EntrySorter<float>;
template class EntrySorter<double>;

}  // namespace fibra::gpu
