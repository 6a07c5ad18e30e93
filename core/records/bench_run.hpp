#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fibra/base/profile.hpp"
#include "fibra/records/table.hpp"

namespace fibra {

/// One way of running a kernel on one input, repeated.
struct BenchedRun {
  std::string input;
  std::size_t family = 0;  ///< Shared by the inputs that are one data set in several orders.
  std::optional<std::size_t> width{};
  bool onGpu = false;
  bool singlePrecision = false;
  std::string variant{};  ///< "automatic", or the kernel variant that was forced.
  int threads = 0;
  std::optional<double> orderingSeconds{};  ///< That it took to permute the input.
  std::string problem{};                    ///< Why it could not run. Then what follows is empty.

  double prepareSeconds = 0;  ///< Of the median run.
  double seconds = 0;
  std::optional<double> spread{};  ///< The range of the middle half of the times, over the median.
  /// From the first run of its input and width: of a product, relative to the largest of |A| · |B|;
  /// of a model, in its fits.
  double difference = 0;
  bool agrees = false;  ///< The difference is within the rounding of this precision.
  Profile profile{};

  /// "CPU, FP64, automatic"
  std::string title() const;
};

struct BenchRun {
  std::string kernel;  ///< As people read it.
  std::vector<BenchedRun> runs;

  /// Over the first run of its family and width. Absent if either did not run.
  std::optional<double> speedUp(const BenchedRun& run) const;
  /// How many runs on a permuted input save the time that permuting took, if they are quicker
  /// beyond the spread.
  std::optional<double> paysAfter(const BenchedRun& run) const;
  /// Whether the results agree, and whether another order pays.
  std::string verdict() const;
  Table table() const;
};

}  // namespace fibra
