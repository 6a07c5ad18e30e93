#pragma once

#include <vector>

#include "fibra/compute/backend.hpp"

namespace fibra::gpu {

/// Repeated measurements of one quantity.
struct Samples {
  std::vector<double> values;

  double median() const;
  /// (largest − smallest) / median
  double spread() const;
};

struct Timing {
  Samples prepareSeconds;
  Samples iterationSeconds;  ///< On the host's clock.
  Samples mttkrpSeconds;     ///< All modes, with their clearing and reduction, from CUDA events.
  Samples streamedRate;      ///< Bytes of tensor sent in an iteration, over its time.
};

/// Runs CP-ALS for one iteration to warm up, and adds `iterations` more to `timing`.
void timeCpAls(const Backend& backend, const TensorPtr& tensor, const CpSetup& setup,
               std::size_t iterations, Timing& timing);

/// The least that the MTTKRPs of all modes can move: for each, a value and 8 bytes an entry, the
/// other factors' rows that are used, and the result.
double leastSweepBytes(const SparseTensor& tensor, std::size_t rank, Precision precision);

}  // namespace fibra::gpu
