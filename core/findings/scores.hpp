#pragma once

#include "fibra/models/model.hpp"
#include "fibra/records/table.hpp"
#include "fibra/tensor/attribute.hpp"

namespace fibra {

/// A factor with a size for each of its columns: a row for each label, such as a sample.
struct Scores {
  ModelPtr model;
  std::size_t mode = 0;
  std::vector<double> sizes;

  /// The sizes are the components' weights, or 1 in a model that has none.
  Scores(ModelPtr of, std::size_t along);

  std::size_t rows() const { return model->factors[mode].rows(); }
  std::size_t columns() const { return sizes.size(); }
  double operator()(std::size_t label, std::size_t component) const {
    return model->factors[mode](label, component) * sizes[component];
  }

  /// Where a component's loading has its largest magnitude, in each mode.
  std::vector<Index> peakOf(std::size_t component) const;
  /// Times the peaks of the other modes' loadings: what a component gives a label at its strongest.
  Scores atPeaks() const;
};

/// A row for each label: `label`, and then the attributes. `taken`
/// are keys that an attribute must leave to the columns that follow.
Table labelTable(const Modes& modes, std::size_t mode, const AttributeList& attributes,
                 std::span<const std::string> taken = {});

/// `titles` are the components'.
Table scoreTable(const Scores& scores, const AttributeList& attributes,
                 std::span<const std::string> titles);

}  // namespace fibra
