#pragma once

#include "fibra/testing/support.hpp"

namespace fibra::testing {

using Labels = std::vector<std::string>;

/// `tensorOf`, along modes with these labels.
inline TensorPtr labelledTensor(const std::vector<Labels>& labels,
                                const std::vector<std::vector<double>>& rows) {
  Modes modes;
  for (const Labels& own : labels)
    modes.push_back({static_cast<Index>(own.size()), "", std::make_shared<const Labels>(own)});
  return std::make_shared<const SparseTensor>(tensorOf(shapeOf(modes), rows)->withModes(modes));
}

}  // namespace fibra::testing
