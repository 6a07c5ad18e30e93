#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/distributed/dealing.hpp"

namespace fibra::distributed {

struct ProductOptions {
  std::optional<Schedule> schedule{};  ///< What is unset, the cost model picks.
  std::optional<std::size_t> gridRows{};
  bool wholeTiles = false;  ///< Fetch all rows of a tile of B, needed or not.
  ProductSetup setup{};
};

/// What a process reports once it has no more to compute.
inline constexpr const char* kWaitingForOthers = "Waiting for the other processes";

struct ProductRecord {
  Record record;
  Tiling tiling;
  std::vector<Task> computed;  ///< By this process, in their order.
  bool streamed = false;
};

/// A · B for a sparse A, into the root's sink. All call it, each with its own back end and job.
ProductRecord multiply(const Team& team, const Backend& backend, const Factor& a, const Factor& b,
                       const ProductOptions& options, const Sink& sink, const Job& job);

}  // namespace fibra::distributed
