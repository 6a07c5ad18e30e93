#include "fibra/gpu/products/spgemm_pass.hpp"

#include <utility>

namespace fibra::gpu {

template <class T>
SpgemmPass<T>::SpgemmPass(Conveyor& conveyor, const Factors& factors, const std::byte* residentB,
                          std::uint64_t room, CompressedRows& result, Trace* trace)
    : conveyor_(conveyor),
      factors_(factors),
      residentB_(residentB),
      result_(result),
      trace_(trace),
      numeric_(!result.offsets.empty()),
      costs_{numeric_ ? sizeof(T) : 0, residentB == nullptr, room},
      cut_(cutPanels(factors, result.offsets, costs_, conveyor.streams().main.device())),
      input_(cut_.input, "left operand", trace),
      output_(cut_.output, numeric_ ? "result" : "row lengths", trace) {}

template <class T>
void SpgemmPass<T>::run(const Job& job) {
  if (!numeric_) result_.offsets.assign(factors_.a.rows() + 1, 0);
  conveyor_.run(job, [&] {
    for (std::size_t k = 0; k < cut_.panels.size(); ++k) {
      conveyor_.beginPanel(numeric_ ? "Multiplying" : "Counting entries", k, cut_.panels.size());
      const Range rows = cut_.panels[k];
      SpgemmWork work{numeric_, factors_.b.columns,
                      freshShare(factors_.b.entries(), factors_.allProducts)};
      SpgemmArguments<T> arguments = bringPanel(k, work);
      std::byte* output = conveyor_.vacate(output_);
      if (numeric_) {
        arguments.values = reinterpret_cast<T*>(output);
        arguments.indices = reinterpret_cast<Index*>(
            arguments.values + (result_.offsets[rows.end()] - result_.offsets[rows.first]));
      } else {
        arguments.counts = reinterpret_cast<std::uint32_t*>(output);
        conveyor_.streams().main.zero(output, costs_.output(rows.count, 0),
                                      "SpGEMM: clear lengths");
      }
      launchSpgemm(conveyor_.streams(), work, arguments);
      conveyor_.deliver(output_, [this, rows](const std::byte* from) { fetchPanel(from, rows); });
    }
  });
}

template <class T>
SpgemmArguments<T> SpgemmPass<T>::bringPanel(std::size_t number, SpgemmWork& work) {
  const Range rows = cut_.panels[number];
  SparseView a = sliceOf(factors_.a, rows);
  Buffer<Index> order;
  Buffer<Index> renumbered;
  CompressedRows gathered;
  {
    const TraceScope scope(trace_,
                           {.name = "SpGEMM: bin rows", .bytes = 3 * a.offsets.size_bytes()});
    order = binRows(factors_, rows, result_.offsets, work);
  }
  if (costs_.gathers) {
    TraceScope scope(trace_, {.name = "Gather rows of B", .kind = EventKind::Copy});
    renumbered.assign(a.indices.begin(), a.indices.end());
    gathered = gatherer_.gather(factors_.b, renumbered);
    a.indices = renumbered;
    scope.event().bytes = compressedBytes(gathered.view().rows(), gathered.values.size());
  }

  SpgemmArguments<T> arguments{};
  conveyor_.bring(input_, number, [&](std::byte* place) {
    Link& link = conveyor_.link();
    const auto sendRows = [&](const SparseView& matrix, const char* what) {
      const RowsFormat format(matrix.rows(), matrix.entries(), costs_.valueBytes);
      format.send<T>(link, place, matrix, what);
      return format.viewAt<T>(std::exchange(place, place + format.bytes));
    };
    arguments.a = sendRows(a, "A");
    arguments.b =
        costs_.gathers
            ? sendRows(gathered.view(), "B")
            : RowsFormat(factors_.b.rows(), factors_.b.entries(), sizeof(T)).viewAt<T>(residentB_);
    auto* offsets = reinterpret_cast<std::uint64_t*>(place);
    auto* binned = reinterpret_cast<Index*>(offsets + rows.count + 1);
    if (numeric_) {
      sendOffsets(link, offsets, std::span(result_.offsets).subspan(rows.first, rows.count + 1),
                  "row plan");
    }
    link.send(binned, std::span<const Index>(order), "row plan");
    arguments.offsets = offsets;
    arguments.rows = binned;
  });
  return arguments;
}

template <class T>
void SpgemmPass<T>::fetchPanel(const std::byte* from, Range rows) {
  Link& link = conveyor_.link();
  if (!numeric_) {
    return link.fetch(reinterpret_cast<const std::uint32_t*>(from),
                      std::span(result_.offsets).subspan(rows.first + 1, rows.count),
                      "row lengths");
  }
  const std::uint64_t first = result_.offsets[rows.first];
  const std::uint64_t count = result_.offsets[rows.end()] - first;
  const auto* values = reinterpret_cast<const T*>(from);
  link.fetch(values, std::span(result_.values).subspan(first, count), "result");
  link.fetch(reinterpret_cast<const Index*>(values + count),
             std::span(result_.indices).subspan(first, count), "result");
}

template class SpgemmPass<float>;
template class SpgemmPass<double>;

}  // namespace fibra::gpu
