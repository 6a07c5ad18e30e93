#pragma once

#include <functional>
#include <optional>

#include "fibra/prepare/steps.hpp"

namespace fibra::prepare {

/// New values at the same cells, and the way back.
struct Scaled {
  SparseTensor tensor;
  /// The value before the step, of one after it in that cell. Empty if there is no way back.
  std::function<double(std::span<const Index> cell, double value)> undo{};
};

/// Throws for a value of −1 or below.
Scaled logOfOnePlus(const SparseTensor& tensor);
/// log10(max(x, floor)). Without a floor, throws for a value of 0 or below.
Scaled logToTen(const SparseTensor& tensor, std::optional<double> floor);
/// 1 for each value other than 0. A stored zero stays.
Scaled presence(const SparseTensor& tensor);

enum class SliceSize { Norm, Sum, LargestMagnitude, StandardDeviation };

/// Divides each slice of the mode by its size. Throws if a slice's values add up to a size of 0.
/// The standard deviation is that of a sample, and a slice without any is left as it is.
Scaled scaleSlices(const SparseTensor& tensor, std::size_t mode, SliceSize size);
/// Takes from each fibre along the mode the mean of its known cells.
Scaled centreAcross(const SparseTensor& tensor, std::size_t mode);
/// log(1 + x), centred across the mode.
Scaled centredLogRatio(const SparseTensor& tensor, std::size_t mode);

}  // namespace fibra::prepare
