#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "fibra/tensor/matrix.hpp"

namespace fibra {

/// Loadings that stand beside a CP model's own: by mode, with its rows, columns, norms and signs.
/// The mode that was divided has an empty matrix.
using Loadings = std::vector<Matrix>;

/// What fits to parts of a model's data have shown. The parts differ along `mode`.
struct Validation {
  std::size_t mode = 0;
  double limit = 0;                   ///< That the halves' cosines must reach.
  std::vector<std::string> splits{};  ///< "AB against CD"
  std::vector<Loadings> halves{};     ///< Two for each split.
  std::size_t resamples = 0;
  std::array<Loadings, 2> band{};  ///< The low and the high edge, if there were resamples.
};

using ValidationPtr = std::shared_ptr<const Validation>;

}  // namespace fibra
