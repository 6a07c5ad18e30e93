#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/distributed/source.hpp"
#include "fibra/distributed/tiling.hpp"

namespace fibra::distributed {

/// One process's part of CP-ALS: a share of the entries on its back end, with the factor rows that
/// they touch, and a block of each factor's rows, which it owns and updates. Only touched rows
/// move, and sums are added in the processes' order. All processes make the same calls; the root's
/// arguments and results are the whole matrices.
class CpShare {
 public:
  CpShare(const Team& team, Ledger& ledger, const Source& source);

  double norm() const { return norm_; }
  /// Of the mode's rows that all processes together use and do not own.
  std::uint64_t foreignRows(std::size_t mode) const { return modes_[mode].foreign; }
  MemoryPlan plan() const { return local_ ? local_->plan() : MemoryPlan(); }

  void prepare(const Backend& backend, const CpSetup& setup);
  void setFactor(std::size_t mode, const Matrix& factor);
  Matrix factor(std::size_t mode) { return gathered(mode, modes_[mode].owned); }
  Matrix gram(std::size_t mode);
  void scaleColumns(std::size_t mode, std::span<const double> scales);
  Matrix mttkrp(std::size_t mode) { return gathered(mode, ownedMttkrp(mode)); }
  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform);

 private:
  struct ModeRows {
    Cuts owners;
    Counts used;  ///< How many of each owner's rows this process's entries touch.
    std::size_t allUsed = 0;
    Counts lent;             ///< How many of this process's rows each touches…
    Buffer<Index> lentRows;  ///< …and which, within the block.
    std::uint64_t foreign = 0;
    Matrix owned;
  };

  /// Returns the indices as places among the rows that are touched.
  Buffer<Index> addMode(std::span<const Index> indices, Index length, bool sorted);
  void pass(const Matrix& from, const Counts& outgoing, Matrix& to, const Counts& incoming);
  /// Sends the owned rows to those who touch them.
  void lend(std::size_t mode);
  Matrix ownedMttkrp(std::size_t mode);
  /// The rows of each owner, on the root, and this process's rows, for the root.
  std::pair<Counts, Counts> blockCounts(std::size_t mode);
  Matrix gathered(std::size_t mode, const Matrix& block);

  const Team& team_;
  Ledger& ledger_;
  std::vector<ModeRows> modes_;
  TensorPtr entries_;
  double norm_ = 0;
  std::size_t rank_ = 0;
  std::unique_ptr<CpWorkspace> local_;  ///< Null without entries.
};

}  // namespace fibra::distributed
