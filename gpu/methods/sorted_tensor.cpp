#include "fibra/gpu/methods/sorted_tensor.hpp"

namespace fibra::gpu {

template <class T>
SortedTensor<T>::SortedTensor(const SortedPlan& plan, Factors<T>& factors, Trace* trace)
    : plan_(plan),
      factors_(factors),
      permanent_(permanentPieces(plan)),
      slots_(plan.slots - permanent_),
      memory_(Place::Device, plan.slots * plan.slotBytes, "tensor", trace),
      link_(plan.slotBytes, factors.stream().device(), trace) {}

template <class T>
void SortedTensor<T>::load(const SparseTensor& tensor, double valueScale, const Job& job) {
  entries_ = tensor.entryCount();
  for (std::size_t mode = 0; mode < tensor.order(); ++mode) {
    sortIntoPieces(tensor, mode, plan_, valueScale, job, [&](SortedPiece piece) {
      if (pieces_.size() < permanent_) {
        link_.send(addressOf(pieces_.size()), std::span<const std::byte>(piece.bytes), "tensor");
        piece.bytes = Buffer<std::byte>();
      }
      pieces_.push_back(std::move(piece));
    });
  }
  synchronize();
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
    if (k > 0) otherRows += std::min<std::uint64_t>(factor.rows, entries_);
  }
  return {piece, view, reinterpret_cast<const RowPart*>(address + partsAt(plan_, piece.entries)),
          freshShare(otherRows, (view.order - 1) * entries_)};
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
      link_.up().wait(slot.computed);
      link_.send(addressOf(permanent_ + place), std::span<const std::byte>(piece.bytes), "piece");
      link_.up().record(sent_);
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
