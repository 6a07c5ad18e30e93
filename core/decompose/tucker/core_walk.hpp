#pragma once

#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// A Tucker core at a tensor's entries. With one mode set apart, k_e is the Kronecker product of
/// the other modes' factor rows at entry e, and G is the core with a column for each of that mode's
/// components. Entries that follow each other share the work for their common leading indices.
namespace fibra {

/// The rows of the other modes at the present entry.
class CoreWalk {
 protected:
  CoreWalk(const SparseTensor& tensor, std::span<const Matrix> factors, std::size_t apart);

  /// The first of those modes in which the entry's index is not the present one.
  std::size_t firstChange(std::size_t entry) const;
  void moveTo(std::size_t entry, std::size_t first);
  std::span<const double> row(std::size_t depth) const { return factors_[depth]->row(at_[depth]); }

  /// `levels_[d]` has a number for each cell of the core without the first d of those modes.
  std::vector<std::vector<double>> levels_;

 private:
  std::vector<std::span<const Index>> indices_;
  std::vector<const Matrix*> factors_;
  std::vector<Index> at_;
};

/// k_eᵀ G
class CoreContraction : CoreWalk {
 public:
  /// `core` is G by rows.
  CoreContraction(const SparseTensor& tensor, std::span<const Matrix> factors, std::size_t apart,
                  std::span<const double> core);
  std::span<const double> at(std::size_t entry);

 private:
  std::span<const double> core_;
};

/// Σ_e k_e w_eᵀ, the adjoint of that.
class CoreExpansion : CoreWalk {
 public:
  CoreExpansion(const SparseTensor& tensor, std::span<const Matrix> factors, std::size_t apart);
  /// w_e is `scale` times `row`.
  void add(std::size_t entry, double scale, std::span<const double> row);
  std::vector<double> takeSum();

 private:
  void passUpTo(std::size_t depth);

  bool started_ = false;
};

}  // namespace fibra
