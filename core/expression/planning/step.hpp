#pragma once

#include "fibra/compute/cost_model.hpp"
#include "fibra/expression/language/rewrites.hpp"
#include "fibra/expression/running/store.hpp"

namespace fibra::expression {

/// A pass visits no more. At a billion cells a second, they take a day.
inline constexpr double kMostCells = 1e14;
/// What sorting takes for each entry, beside the entries.
inline constexpr double kSortBytes = 40;

/// Below, X and Y are a step's two inputs. b are the variables that both have and the result keeps,
/// k those that both have and are summed, and i and j the variables of X and of Y alone.
enum class Method {
  Known,           ///< An operand, or a result that is at hand.
  Constant,        ///< No entry, or the identity matrix.
  Arrange,         ///< The same tensor with its modes in another order.
  Diagonal,        ///< The entries of a sparse tensor whose repeated variables agree.
  Union,           ///< The positions of two sparse tensors.
  Pass,            ///< Any element-wise formula, and its sums, in one visit to each cell.
  SparseByDense,   ///< X[b,i,k] · Y[b,k,j]
  SparseBySparse,  ///< The same.
  DenseByDense,    ///< X[i,k] · Y[k,j], or X[k,i] · Y[k,j]
  Sampled,         ///< S[i,j] · X[i,k] · Y[j,k] with dense X and Y.
  Masked,          ///< S[b,i,j] · X[b,i,k] · Y[b,j,k], all sparse.
  Mttkrp,          ///< A tensor, and then a dense factor for each mode but one, in their order.
};

struct Step;
using StepPtr = std::shared_ptr<const Step>;

/// A step's result, with what its user calls each mode.
struct Value {
  StepPtr step;
  IndexVariables variables;

  Indexed indexed() const;
  bool dense() const;
  double entries() const;
};

struct Step {
  Method method = Method::Known;
  std::string kernel{};
  std::vector<Value> inputs{};
  IndexVariables
      variables{};  ///< Of the result. These and the inputs' variables are the step's own.
  Sketch sketch{};

  Key key = 0;
  Order order{};
  Key positions = 0;  ///< The same for sparse results that share their positions.
  Rewrites rewrites{};

  TensorPtr known{};
  std::string operand{};  ///< The name of a known result that is one.

  /// Of a known or constant result, `body` says what it is.
  /// A pass computes `body` at each cell of `loop`, whose last variable runs fastest. If `driven`,
  /// the loop starts with the variables of the first input, and visits only its entries.
  NodePtr body{};
  IndexVariables loop{};
  bool driven = false;
  double cells = 0;

  /// Of a kernel that a GPU has too.
  ProductSizes sizes{};
  std::optional<Work> work{};

  /// Times are nanoseconds of one core.
  double hostTime = 0;   ///< Spent on the CPU wherever the kernel runs.
  double workBytes = 0;  ///< Of main memory, beside the inputs and the result.
  double cost = 0;       ///< What the planner compares.

  double resultBytes() const;
};

inline Indexed Value::indexed() const { return {step->sketch, variables}; }
inline bool Value::dense() const { return step->sketch.dense; }
inline double Value::entries() const { return step->sketch.entries; }

inline double Step::resultBytes() const {
  const bool sharesPositions = !inputs.empty() && positions == inputs[0].step->positions;
  return storageBytes(sketch.entries, variables.size(), sketch.dense || sharesPositions);
}

/// Whether a pass with a sparse result adds into a dense table first. Otherwise it sorts its terms.
inline bool addsIntoTable(double resultCells, double visitedCells) {
  return resultCells <= 2 * visitedCells + 1024;
}

/// Each step once, after its inputs. The last is `result`.
std::vector<const Step*> stepsOf(const Step& result);

}  // namespace fibra::expression
