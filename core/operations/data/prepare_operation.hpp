#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

/// The steps that make a new data set from another.
std::vector<Operation> preparations();

/// Takes a value of prepared data, or of its model, back through the steps that scaled it. They are
/// worked out again from the data above it, as far up as they can be undone.
class OriginalUnits {
 public:
  /// Throws if there is no such step.
  OriginalUnits(const Item& data, const Project& project, const Job& job = {});
  double operator()(std::span<const Index> cell, double value) const;

 private:
  struct Link {
    std::vector<std::vector<Index>> places;  ///< By mode and index, in the data above.
    std::function<double(std::span<const Index>, double)> undo;
  };

  std::vector<Link> links_;
};

}  // namespace fibra
