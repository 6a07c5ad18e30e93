#include "fibra/gpu/lists/entry_sorter.hpp"

#include <algorithm>

#include "fibra/gpu/lists/launchers.hpp"

namespace fibra::gpu {

template <class T>
EntrySorter<T>::EntrySorter(Shape shape, std::uint32_t entries, Trace* trace)
    : shape_(std::move(shape)),
      entries_(entries),
      indices_(Place::Device, sizeof(Index) * entries * shape_.size(), "tensor to sort", trace),
      values_(Place::Device, sizeof(T) * entries, "tensor to sort", trace),
      arrays_(Place::Device, sizeof(Index) * entries * 4, "keys to sort", trace),
      space_(Place::Device, sortingSpace(entries), "sort's work space", trace),
      keys_{arrays_.data<Index>(), arrays_.data<Index>() + entries},
      order_{keys_.spare + entries, keys_.spare + entries + entries} {}

template <class T>
void EntrySorter<T>::upload(const SparseTensor& tensor, double valueScale, const Job& job,
                            Link& link) {
  constexpr std::size_t kBetweenReports = 1 << 22;
  for (std::size_t first = 0; first < entries_; first += kBetweenReports) {
    job.report(
        {.activity = "Sending the tensor", .fraction = static_cast<double>(first) / entries_});
    job.throwIfStopped();
    const std::size_t count = std::min(kBetweenReports, entries_ - first);
    for (std::size_t mode = 0; mode < shape_.size(); ++mode) {
      link.send(indices_.data<Index>() + mode * entries_ + first,
                tensor.indices(mode).subspan(first, count), "tensor");
    }
    const std::span values = tensor.values().subspan(first, count);
    if (valueScale == 1) {
      link.send(values_.data<T>() + first, values, "tensor");
      continue;
    }
    link.send(values_.data<T>() + first, count, "tensor",
              [&](std::uint64_t begin, std::uint64_t end, T* staged) {
                for (std::uint64_t e = begin; e < end; ++e)
                  *staged++ = static_cast<T>(values[e] * valueScale);
              });
  }
  link.up().synchronize();
}

template <class T>
TupleKey EntrySorter<T>::keyOf(ModeRun run) const {
  TupleKey key{indices_.data<Index>() + std::size_t{run.first} * entries_, {}, run.count, entries_};
  std::copy_n(shape_.begin() + run.first, run.count, key.lengths);
  return key;
}

template <class T>
void EntrySorter<T>::sort(ModeRun run, bool restart, Stream& stream) {
  launchTupleKeys(stream, keyOf(run), order_.current, restart, keys_.current);
  // The tensor comes sorted by its first modes.
  if (restart && run.first == 0) return;
  sortPairs(stream, keys_, order_, entries_, run.tuples(shape_), space_.data());
}

template <class T>
void EntrySorter<T>::sortInto(const RowList<T>& list, const CopyKeys& keys, Stream& stream) {
  // The sort is stable, so the last key comes first.
  sort(keys[1], true, stream);
  sort(keys[0], false, stream);
  for (std::size_t k = 0; k < keys.size(); ++k)
    launchTupleKeys(stream, keyOf(keys[k]), order_.current, false, list.indices + k * entries_);
  launchReorder(stream, values_.data<T>(), order_.current, entries_, list.values);
}

template <class T>
void EntrySorter<T>::sortBy(unsigned mode, std::uint32_t* starts, Stream& stream) {
  sort({mode}, true, stream);
  launchRowStarts(stream, keys_.current, entries_, shape_[mode], starts);
}

template <class T>
void EntrySorter<T>::fillPiece(unsigned mode, std::uint32_t first, std::uint32_t count, T* values,
                               Index* indices, Stream& stream) {
  launchPiece<T>(
      stream, {indices_.data<Index>(), values_.data<T>(), order_.current + first, indices, values,
               entries_, count, static_cast<unsigned>(shape_.size()), mode});
}

template class EntrySorter<float>;
template class EntrySorter<double>;

}  // namespace fibra::gpu
