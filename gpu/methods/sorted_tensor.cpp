#include "fibra/gpu/methods/sorted_tensor.hpp"

#include "fibra/base/format.hpp"

namespace fibra::gpu {

template <class T>
SortedTensor<T>::SortedTensor(const SortedPlan& plan, Factors<T>& factors, Trace* trace)
    : plan_(plan),
      factors_(factors),
      permanent_(permanentPieces(plan)),
      slots_(plan.slots - permanent_),
      memory_(Place::Device, plan.slots * plan.slotBytes, "tensor", trace) {
  if (plan.sortingBytes > 0) sorter_.emplace(plan.shape, plan.entries, trace);
}

template <class T>
void SortedTensor<T>::load(const SparseTensor& tensor, double valueScale, const Job& job,
                           const SeeStarts& seeStarts) {
  if (sorter_) sorter_->upload(tensor, valueScale, job, link());
  for (unsigned mode = 0; mode < tensor.order(); ++mode) {
    job.report(
        {.activity = "Preparing for the GPU, " + formatCount(100 * mode / tensor.order()) + "%"});
    job.throwIfStopped();
    const Buffer<std::uint64_t> starts =
        sorter_ ? sortOnDevice(*sorter_, mode) : sortOnHost(tensor, mode, valueScale, job);
    if (seeStarts) seeStarts(mode, starts);
  }
  factors_.stream().synchronize();
  synchronize();
  sorter_.reset();
}

/// The host sees only where the rows start, and cuts them into parts while the pieces are filled.
template <class T>
Buffer<std::uint64_t> SortedTensor<T>::sortOnDevice(EntrySorter<T>& sorter, unsigned mode) {
  Stream& stream = factors_.stream();
  // The mode's factor has four times the room that they need.
  auto* const onDevice = reinterpret_cast<std::uint32_t*>(factors_[mode].values);
  sorter.sortBy(mode, onDevice, stream);
  stream.synchronize();
  Buffer<std::uint64_t> starts(std::size_t{plan_.shape[mode]} + 1);
  link().fetch(onDevice, std::span(starts), "row starts");
  link().finish();
  link().down().synchronize();

  RowCutter cutter(plan_, mode, starts);
  for (std::uint64_t number = 0; number < plan_.pieces; ++number) {
    std::byte* const address = addressOf(pieces_.size());
    SortedPiece& piece = pieces_.emplace_back();
    const std::vector<RowPart> parts = cutter.cut(piece);
    sorter.fillPiece(mode, number * plan_.pieceEntries, piece.entries,
                     reinterpret_cast<T*>(address),
                     reinterpret_cast<Index*>(address + indicesAt(plan_, piece.entries)), stream);
    link().send(reinterpret_cast<RowPart*>(address + partsAt(plan_, piece.entries)),
                std::span(parts), "row plan");
  }
  return starts;
}

template <class T>
Buffer<std::uint64_t> SortedTensor<T>::sortOnHost(const SparseTensor& tensor, unsigned mode,
                                                  double valueScale, const Job& job) {
  const HostSorter sorter(tensor, mode, job.trace);
  RowCutter cutter(plan_, mode, sorter.starts());
  for (std::uint64_t number = 0; number < plan_.pieces; ++number) {
    job.throwIfStopped();
    SortedPiece& piece = pieces_.emplace_back();
    const std::vector<RowPart> parts = cutter.cut(piece);
    Buffer<std::byte> bytes =
        sorter.bytesOf(plan_, number * plan_.pieceEntries, piece.entries, parts, valueScale);
    if (pieces_.size() <= permanent_) {
      link().send(addressOf(pieces_.size() - 1), std::span<const std::byte>(bytes), "tensor");
    } else {
      streamed_.emplace_back(std::move(bytes), job.trace);
    }
  }
  return {sorter.starts().begin(), sorter.starts().end()};
}

template <class T>
PieceInUse<T> SortedTensor<T>::inUse(const SortedPiece& piece, std::size_t mode,
                                     const std::byte* address) const {
  SortedView<T> view{};
  view.values = reinterpret_cast<const T*>(address);
  view.indices = reinterpret_cast<const Index*>(address + indicesAt(plan_, piece.entries));
  view.entries = piece.entries;
  view.rows = piece.rows;
  view.order = plan_.shape.size();
  std::uint64_t otherRows = 0;
  for (unsigned k = 0; k < view.order; ++k) {
    const FactorView<T> factor = factors_[modeInPlace(k, mode)];
    view.factors[k] = factor.values;
    view.ranks[k] = factor.columns.rank;
    if (k > 0) otherRows += std::min<std::uint64_t>(factor.rows, plan_.entries);
  }
  return {piece, view, reinterpret_cast<const RowPart*>(address + partsAt(plan_, piece.entries)),
          freshShare(otherRows, (view.order - 1) * plan_.entries)};
}

template <class T>
void SortedTensor<T>::forEachPiece(std::size_t mode,
                                   const std::function<void(const PieceInUse<T>&)>& queue) {
  lastMode_ = mode;
  Stream& stream = factors_.stream();
  // A method visits one mode many times in a row, so its first pieces stay in their slots.
  const std::uint64_t kept = slots_.size() - std::min<std::uint64_t>(slots_.size(), kRotatingSlots);
  for (std::uint64_t k = 0; k < plan_.pieces; ++k) {
    const std::uint64_t number = mode * plan_.pieces + k;
    const SortedPiece& piece = pieces_[number];
    if (number < permanent_) {
      queue(inUse(piece, mode, addressOf(number)));
      continue;
    }
    const std::uint64_t place = k < kept ? k : kept + (k - kept) % kRotatingSlots;
    Slot& slot = slots_[place];
    if (slot.held != &piece) {
      slot.held = nullptr;
      const std::span bytes = streamed_[number - permanent_].view();
      Stream& up = link().up();
      // The host stays near enough to the device to heed a stop.
      slot.computed.synchronize();
      stream.throwIfStopped();
      up.upload(addressOf(permanent_ + place), bytes.data(), bytes.size(), "Upload piece");
      up.record(sent_);
      stream.wait(sent_);
      slot.held = &piece;
    }
    queue(inUse(piece, mode, addressOf(permanent_ + place)));
    stream.record(slot.computed);
  }
}

template class SortedTensor<float>;
template class SortedTensor<double>;

}  // namespace fibra::gpu
