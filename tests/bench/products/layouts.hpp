#pragma once

#include <span>
#include <string>

namespace fibra::bench {

/// Times a sweep of CP-ALS in every layout, and says how the cost model's choice fares.
void printLayouts(std::span<const std::string> tensors, std::span<const std::size_t> ranks,
                  int rounds);

}  // namespace fibra::bench
