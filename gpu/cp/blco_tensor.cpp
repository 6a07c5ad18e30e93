#include "fibra/gpu/cp/blco_tensor.hpp"

#include "fibra/gpu/blco/encode.hpp"
#include "fibra/gpu/runtime/memory.hpp"

namespace fibra::gpu {
namespace {

struct StreamedPiece {
  PieceFormat format;
  StreamedBytes bytes;
};

/// The way by which streamed pieces reach the device. Each slot has a stream, so that one slot's
/// copy runs beside another's kernel; within a slot, the stream's order protects the device buffer.
struct Slot {
  Slot(std::uint64_t bytes, const Device& device, Trace* trace, unsigned number)
      : buffer(Place::Device, bytes, "streamed piece", trace), stream(device, trace, number) {}

  void send(const StreamedPiece& piece) {
    if (held == &piece) return;
    held = nullptr;
    sent.synchronize();
    const std::span bytes = piece.bytes.view();
    stream.upload(buffer.data(), bytes.data(), bytes.size(), "Stream piece");
    stream.record(sent);
    held = &piece;
  }

  Memory buffer;
  Stream stream;
  Event sent;  ///< The host waits for it, and so stays near enough to the device to heed a stop.
  Event computed;
  const StreamedPiece* held = nullptr;
};

template <class T>
class BlcoTensor final : public DeviceTensor<T> {
 public:
  BlcoTensor(const Plan& plan, const Device& device, Trace* trace)
      : layout_(plan.layout),
        pieceEntries_(plan.pieceEntries),
        residentCount_(plan.residentPieces),
        trace_(trace),
        memory_(Place::Device, plan.residentBytes, "tensor", trace) {
    slots_.reserve(plan.slotCount);
    for (unsigned k = 0; k < plan.slotCount; ++k) {
      slots_.emplace_back(plan.slotBytes, device, trace, k + 2);
    }
  }

  void load(const SparseTensor& tensor, double valueScale, const Job& job, Link& link,
            Stream& /*stream*/) override {
    std::uint64_t rows = 0;
    for (const Index length : tensor.shape())
      rows += std::min<std::uint64_t>(length, tensor.entryCount());
    freshShare_ = freshShare(rows, tensor.order() * tensor.entryCount());
    std::byte* place = memory_.data();
    encodeBlco<T>(tensor, layout_, valueScale, pieceEntries_, job, [&](Piece piece) {
      if (resident_.size() == residentCount_)
        return streamed_.push_back({piece.format, StreamedBytes(std::move(piece.bytes), trace_)});
      resident_.push_back({piece.format.viewAt<T>(place), piece.bytes.size()});
      link.send(place, std::span<const std::byte>(piece.bytes), "tensor");
      place += piece.format.mostBytes();
    });
    link.up().synchronize();
  }

  void addMttkrp(MttkrpArguments<T> arguments, Stream& stream) override {
    std::size_t launched = 0;
    const auto launchResidentUpTo = [&](std::size_t end) {
      for (; launched < end; ++launched) {
        arguments.piece = resident_[launched].view;
        launchMttkrp(stream, arguments, resident_[launched].bytes, freshShare_);
      }
    };
    if (streamed_.empty()) return launchResidentUpTo(resident_.size());
    stream.record(ready_);

    // Passes go back and forth, so each starts with the pieces that the last left in the slots.
    for (std::size_t step = 0; step < streamed_.size(); ++step) {
      const std::size_t k = backwards_ ? streamed_.size() - 1 - step : step;
      const StreamedPiece& piece = streamed_[k];
      Slot& slot = slots_[k % slots_.size()];
      slot.send(piece);
      stream.throwIfStopped();
      if (step < slots_.size()) slot.stream.wait(ready_);
      arguments.piece = piece.format.viewAt<T>(slot.buffer.data());
      launchMttkrp(slot.stream, arguments, piece.bytes.view().size(), freshShare_);
      // Resident pieces are spread over the pass: queued all at once, they would hold up the link.
      launchResidentUpTo(resident_.size() * (step + 1) / streamed_.size());
    }
    backwards_ = !backwards_;

    for (Slot& slot : slots_) {
      slot.stream.record(slot.computed);
      stream.wait(slot.computed);
    }
  }

  void synchronize() override {
    for (Slot& slot : slots_) slot.stream.synchronize();
  }

 private:
  struct Resident {
    PieceView<T> view;
    std::uint64_t bytes;
  };

  BlcoLayout layout_;
  std::uint64_t pieceEntries_;
  std::uint64_t residentCount_;
  Trace* trace_;
  double freshShare_ = 1;
  Memory memory_;
  std::vector<Resident> resident_;
  std::vector<StreamedPiece> streamed_;
  std::vector<Slot> slots_;
  Event ready_;  ///< The result is zero and the factors are written.
  bool backwards_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<DeviceTensor<T>> makeBlcoTensor(const Plan& plan, const Device& device,
                                                Trace* trace) {
  return std::make_unique<BlcoTensor<T>>(plan, device, trace);
}

template std::unique_ptr<DeviceTensor<float>> makeBlcoTensor(const Plan&, const Device&, Trace*);
template std::unique_ptr<DeviceTensor<double>> makeBlcoTensor(const Plan&, const Device&, Trace*);

}  // namespace fibra::gpu
