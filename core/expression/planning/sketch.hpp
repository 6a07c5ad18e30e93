#pragma once

#include <map>

#include "fibra/expression/language/arithmetic.hpp"
#include "fibra/expression/language/index_variables.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// MNC sketches of any order: how a tensor's entries spread over each mode, and how many fibres
/// they fill. An estimated sketch shares its operands' spreads, so making one takes no pass.
namespace fibra::expression {

/// The share of the entries that each index in use has.
struct Shares {
  Buffer<Index> indices;
  Buffer<float> shares;
};

struct ModeSketch {
  double used = 0;                         ///< The indices that have an entry.
  double fibres = 0;                       ///< The fibres along this mode that have one.
  std::shared_ptr<const Shares> spread{};  ///< Null for an even one.
};

/// In falling order of trust.
enum class Basis { Exact, Sample, Sketch };

struct Sketch {
  double entries = 0;
  bool dense = false;
  std::vector<ModeSketch> modes{};
  Basis basis = Basis::Exact;
  /// A sample's entries over the sketch's, which carries over to later products. It is far below 1
  /// for bands and meshes, whose terms fall on the same cells.
  double overlap = 1;
  Bounds bounds{};
};

/// One pass over the entries for each mode.
Sketch sketchOf(const SparseTensor& tensor);
Sketch denseSketch(const IndexVariables& variables);
/// Scaled to another count of entries.
Sketch withEntries(Sketch sketch, double entries);

/// A sketch with a variable for each mode.
struct Indexed {
  const Sketch& sketch;
  const IndexVariables& variables;

  const ModeSketch& mode(const IndexVariable& variable) const {
    return sketch.modes[placeOf(variables, variable)];
  }
};

/// How many distinct positions the entries have in those of its variables that are among `some`.
double distinct(Indexed tensor, const IndexVariables& some);

/// Of a tensor summed down to `kept`, and repeated along those of them that it lacks.
Sketch projection(Indexed tensor, const IndexVariables& kept);

/// Two tensors with the same variables.
Sketch unionOf(const Sketch& first, const Sketch& second, const IndexVariables& variables);

/// Estimates for products of two sparse tensors. It remembers the spreads that it has compared.
class Joins {
 public:
  /// The pairs of entries that agree in the variables that both have.
  double terms(Indexed x, Indexed y);
  Sketch result(Indexed x, Indexed y, const IndexVariables& kept);

 private:
  /// With p and q the shares of an index: Σ p · q, and its largest term.
  struct Match {
    double sum = 0;
    double largest = 0;
  };

  Match match(const ModeSketch& x, const ModeSketch& y);

  std::map<std::pair<std::shared_ptr<const Shares>, std::shared_ptr<const Shares>>, Match> matches_;
};

}  // namespace fibra::expression
