#pragma once

#include <memory>
#include <vector>

#include "fibra/base/random.hpp"
#include "fibra/tensor/columns.hpp"

namespace fibra {

/// The factors that a start ended with, wherever they lie. Only `take` and `factor` move one as a
/// whole.
class FactorSet {
 public:
  virtual ~FactorSet() = default;

  virtual std::vector<ColumnMeasure> measure(std::size_t mode) = 0;
  /// `sketchRows` of the mode's factor.
  virtual Matrix sketch(std::size_t mode) = 0;
  /// The mode's factor after `rewriteColumns`, if there is a map. Nothing more may be asked of it.
  virtual Matrix take(std::size_t mode, const ColumnMap* map) = 0;
  /// A copy.
  virtual Matrix factor(std::size_t mode) = 0;
};

class HostFactors final : public FactorSet {
 public:
  explicit HostFactors(std::vector<Matrix> factors) : factors_(std::move(factors)) {}

  std::vector<ColumnMeasure> measure(std::size_t mode) override {
    return measureColumns(factors_[mode]);
  }
  Matrix sketch(std::size_t mode) override { return sketchRows(factors_[mode]); }
  Matrix take(std::size_t mode, const ColumnMap* map) override {
    if (map != nullptr) rewriteColumns(factors_[mode], *map);
    return std::move(factors_[mode]);
  }
  Matrix factor(std::size_t mode) override { return factors_[mode]; }

 private:
  std::vector<Matrix> factors_;
};

/// Row i of `count` columns from `first` gets `random.uniformAt(i · count + c)`, for c from 0,
/// stretched to [`low`, 1).
struct RandomColumns {
  Random random;
  std::size_t first;
  std::size_t count;
  double low = 0;
};

/// A workspace's factors, where they lie outside main memory. With these calls a start, and the
/// choice among starts, need not bring them there.
class DeviceFactors : public FactorSet {
 public:
  /// Counts as setting the factor.
  virtual void draw(std::size_t mode, const RandomColumns& columns) = 0;
  virtual Matrix gram(std::size_t mode) = 0;
  /// A second set on the device, which must not outlive the workspace. Null if there is no room.
  virtual std::unique_ptr<FactorSet> copy() = 0;
};

/// The factors of a workspace whose start has ended. With `lasting` they stay as they are through
/// later starts. `take` gives a factor in main memory.
template <class Take>
std::shared_ptr<FactorSet> setAside(DeviceFactors* device, bool lasting, std::size_t order,
                                    Take take) {
  if (device != nullptr && !lasting) return {device, [](FactorSet* /*borrowed*/) {}};
  if (auto copy = device != nullptr ? device->copy() : nullptr) return copy;
  std::vector<Matrix> factors(order);
  for (std::size_t n = 0; n < order; ++n) factors[n] = take(n);
  return std::make_shared<HostFactors>(std::move(factors));
}

}  // namespace fibra
