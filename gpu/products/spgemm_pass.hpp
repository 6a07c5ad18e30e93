#pragma once

#include "fibra/gpu/products/spgemm_panels.hpp"

namespace fibra::gpu {

/// The symbolic or the numeric pass of an SpGEMM, over all rows but the oversized. It holds its
/// device memory while it lives. T is `float` or `double`.
template <class T>
class SpgemmPass {
 public:
  /// Numeric if `result` has offsets. `residentB` is null if the panels gather rows of B.
  SpgemmPass(Conveyor& conveyor, const Factors& factors, const std::byte* residentB,
             std::uint64_t room, CompressedRows& result, Trace* trace);

  const PanelCut& cut() const { return cut_; }

  /// The numeric pass writes the entries. The symbolic pass gives the result an offset of 0 and
  /// then each row's length, which is 0 for an oversized row.
  void run(const Job& job);

 private:
  SpgemmArguments<T> bringPanel(std::size_t number, SpgemmWork& work);
  void fetchPanel(const std::byte* from, Range rows);

  Conveyor& conveyor_;
  const Factors& factors_;
  const std::byte* residentB_;
  CompressedRows& result_;
  Trace* trace_;
  bool numeric_;
  PassCosts costs_;
  PanelCut cut_;
  Buffers input_;
  Buffers output_;
  RowGatherer gatherer_;
};

}  // namespace fibra::gpu
