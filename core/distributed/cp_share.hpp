#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/distributed/source.hpp"
#include "fibra/distributed/tiling.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::distributed {

/// One process's part of CP-ALS: a share of the entries on its back end, with the factor rows that
/// they touch, and a block of each factor's rows, which it owns and updates. Only touched rows
/// move, and sums are added in the processes' order. All processes make the same calls; the root's
/// arguments and results are the whole matrices.
class CpShare {
 public:
  /// With `sampled`, the root gets a `FibreSample` of all the entries.
  CpShare(const Team& team, Ledger& ledger, const Source& source, bool sampled);

  /// Of all the entries, but only their count and norm, which bounds their range.
  const Statistics& statistics() const { return statistics_; }
  TensorPtr takeSample(const Modes& modes) {
    return std::make_shared<const SparseTensor>(modes, std::move(sample_));
  }
  /// A row that is used and not owned goes to its owner for an update, and comes back at each
  /// change.
  std::uint64_t predictedBytes() const { return movedRows_ * rank_ * sizeof(double); }
  MemoryPlan plan() const { return local_ ? local_->plan() : MemoryPlan(); }

  void prepare(const Backend& backend, const CpSetup& setup);
  void setFactor(std::size_t mode, const Matrix& factor);
  Matrix factor(std::size_t mode) { return gathered(mode, modes_[mode].owned); }
  Matrix gram(std::size_t mode);
  void scaleColumns(std::size_t mode, std::span<const double> scales);
  Matrix mttkrp(std::size_t mode) { return gathered(mode, ownedMttkrp(mode)); }
  FactorUpdate updateFactor(std::size_t mode, const Matrix& transform);
  /// Starts a look-ahead on the owned rows.
  void copyFactors();
  Lookahead& lookahead() { return *lookahead_; }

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
  void gatherSample(const SparseTensor& share);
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
  Statistics statistics_;
  Coordinates sample_;
  std::uint64_t movedRows_ = 0;
  std::unique_ptr<Lookahead> lookahead_;
  std::size_t rank_ = 0;
  std::unique_ptr<CpWorkspace> local_;  ///< Null without entries.
};

}  // namespace fibra::distributed
