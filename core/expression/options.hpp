#pragma once

#include "fibra/compute/device_choice.hpp"

namespace fibra::expression {

/// The cost model's steps that only the CPU has: nanoseconds on its reference core.
struct Rates {
  ProductRates products{};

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
  double dotColumn = 0.3;  ///< For each factor, and each of its columns.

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
  Card card = kFastCard;
  /// If set, it is shown the products of the CPU's plan, and its answer gives `gpu` and `card`.
  std::function<DeviceChoice(std::span<const Work>)> chooseDevice{};
};

}  // namespace fibra::expression
