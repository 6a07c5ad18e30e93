#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "fibra/models/model.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::expression {

/// A dense operand that is made only when it is needed. Its name says all about it.
struct Generated {
  Shape shape;
  std::function<TensorPtr()> make;
};

using Source = std::variant<TensorPtr, ModelPtr, Generated>;

struct NamedSource {
  std::string name;
  std::function<Source()> load;  ///< Called only if the expression has the name.
};

/// A data set, or a part of a model.
struct Part {
  std::string name;  ///< As an expression has it.
  Modes modes;
  /// Equal owners and `which` stand for equal tensors. Without an owner, equal names do.
  std::shared_ptr<const void> owner;
  std::size_t which = 0;
  bool copies = true;  ///< Whether `make` takes time and memory.
  std::function<TensorPtr()> make{};
};

/// Null for a data set.
const Modes* modesOfModel(const Source& source);

/// A data set itself, with zeros for its unknown cells. Of a model its own parts, and then its
/// factors.
std::vector<Part> partsOf(const std::string& name, const Source& source);

/// The place among a model's parts: "weights", "core", "factor2", or the name of a mode.
std::optional<std::size_t> findPart(const Source& model, const std::string& part);

/// Ones at the entries of a data set.
Part knownCellsOf(const std::string& name, const TensorPtr& tensor);

/// A matrix of one column.
Part asVector(const Part& matrix);

}  // namespace fibra::expression
