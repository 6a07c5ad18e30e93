#pragma once

#include "fibra/compute/backend.hpp"

namespace fibra::expression {

/// The cost model: nanoseconds on one core of a 2 GHz Xeon. Those of the GPU are assumed.
struct Rates {
  double step = 20'000;
  double writtenByte = 0.25;
  double sortedEntry = 45;
  double transposedEntry = 20;

  /// For each cell of a pass.
  double cell = 0.8;
  double alignedInput = 0.5;
  double gatheredInput = 1.8;
  double searchedInput = 14;
  double operation = 0.4;
  double function = 2.5;
  double power = 25;

  /// For each entry, and for each of its dense columns.
  double sparseEntry = 2;
  double spmmColumn = 0.3;
  double sddmmColumn = 0.35;
  double dotColumn = 0.3;  ///< In a pass, for each factor.

  /// For each multiply-add.
  double thinTerm = 0.1;
  double denseTerm = 0.4;
  double spgemmTerm = 5;
  double spgemmEntry = 8;
  double maskedTerm = 1.5;

  double gpuStep = 200'000;
  double gpuLinkByte = 0.1;
  double gpuSpeedup = 100;  ///< Of a kernel, over one core.

  /// A plan that is quicker than this is left in the written form, whose terms do not cancel.
  double negligible = 1'000'000;
};

struct Options {
  BackendPtr cpu;
  BackendPtr gpu{};  ///< Null to compute on the CPU alone.
  /// Each kernel that the GPU has runs there, even where the transfers cost more than it saves.
  bool onlyGpu = false;
  /// The limit binds the GPU if there is one, and otherwise all that a run holds at one time.
  ProductSetup setup{};
  Rates rates{};
};

}  // namespace fibra::expression
