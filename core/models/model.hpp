#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra {

class Model;
using ModelPtr = std::shared_ptr<const Model>;

/// One of a model's arrays beside its factors. Its last index varies fastest.
struct ModelPart {
  const char* name;  ///< In files and expressions: "weights", "core".
  const char* matlabName;
  Shape shape;  ///< Without a model at hand, a first length of 0 stands for one that only a model
                ///< knows.
  std::vector<std::string>
      axes{};  ///< What its indices count, if not components or the modes' own.
};

/// What is known of a kind of model without one at hand. Files, expressions and views work from it.
struct ModelKind {
  std::string_view key;    ///< As scripts and project files have it: "cp".
  std::string_view title;  ///< "CP"
  /// Column r of every factor belongs to one component, whose weight is in the first part.
  /// Otherwise each mode has a rank of its own.
  bool sharesComponents;
  const char* matlabVariable;
  /// Of a model of a tensor of `shape`, whose factors have `ranks` columns.
  std::vector<ModelPart> (*parts)(const Shape& shape, const Shape& ranks);
  ModelPtr (*assemble)(Modes modes, std::vector<Matrix> factors, std::vector<Buffer<double>> parts);
  bool multilinear = true;  ///< Its values are sums of products of its factors' elements.
};

/// Throws for a key that no kind has.
const ModelKind& findModelKind(std::string_view key);

/// A tensor that is described by a factor for each mode, and by the parts that its kind adds.
class Model {
 public:
  virtual ~Model() = default;

  virtual const ModelKind& kind() const = 0;
  /// The numbers of each of `parts()`.
  virtual std::vector<std::span<const double>> partValues() const = 0;
  virtual double valueAt(std::span<const Index> cell) const = 0;
  /// The sum of the squares of each slice along the mode, found without forming the tensor.
  virtual std::vector<double> sliceSquares(std::size_t mode, const Job& job) const = 0;
  /// The Frobenius norm.
  virtual double norm() const;

  std::size_t order() const { return modes.size(); }
  Shape ranks() const;
  std::vector<ModelPart> parts() const;
  /// A model with the same parts along other modes.
  virtual ModelPtr withFactors(Modes otherModes, std::vector<Matrix> otherFactors) const;

  Modes modes;
  std::vector<Matrix> factors;  ///< The loadings of each mode: its length × its rank.

 protected:
  Model() = default;
  Model(Modes ownModes, std::vector<Matrix> ownFactors)
      : modes(std::move(ownModes)), factors(std::move(ownFactors)) {}
  Model(const Model&) = default;
  Model(Model&&) = default;
  Model& operator=(const Model&) = default;
  Model& operator=(Model&&) = default;
};

/// Null for a model of another kind.
template <class Kind>
std::shared_ptr<const Kind> modelAs(const ModelPtr& model) {
  return std::dynamic_pointer_cast<const Kind>(model);
}

}  // namespace fibra
