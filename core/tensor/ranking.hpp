#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "fibra/base/job.hpp"

namespace fibra {

/// The `most` numbers below `count` with the highest scores, best first. Equals keep their order,
/// and a score of NaN leaves its number out. `score` is called from several threads.
std::vector<std::size_t> highestOf(std::size_t count, std::size_t most,
                                   const std::function<double(std::size_t)>& score,
                                   const Job& job = {});

}  // namespace fibra
