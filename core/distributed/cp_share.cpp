#include "fibra/distributed/cp_share.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/singular_start.hpp"
#include "fibra/distributed/arena.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::distributed {

CpShare::CpShare(const Team& team, Ledger& ledger, const Source& source, bool sampled)
    : team_(team), ledger_(ledger), sample_(source.shape.size()) {
  const SparseTensor share = readShare(team, ledger, source);
  const Ledger::Scope scope(ledger, Step::Deal);
  Coordinates entries;
  Shape shape;
  for (std::size_t n = 0; n < share.order(); ++n) {
    entries.indices.push_back(addMode(share.indices(n), share.length(n), n == 0));
    shape.push_back(static_cast<Index>(modes_[n].allUsed));
  }
  entries.values.assign(share.values().begin(), share.values().end());
  entries_ = std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries));

  std::vector<double> norms(team.size());
  norms[team.rank()] = statisticsOf(share.values()).norm;
  team.sum(norms);
  statistics_ = statisticsOf(std::array{statisticsOf(norms).norm});
  statistics_.entries = share.entryCount();
  team.sum(std::span(&statistics_.entries, 1));
  if (sampled) gatherSample(share);
}

void CpShare::gatherSample(const SparseTensor& share) {
  const Coordinates own = FibreSample(share, statistics_).entries();
  Counts outgoing(team_.size());
  outgoing[0] = own.values.size();
  const Counts incoming = team_.exchange(outgoing);
  const auto gather = [&](const auto& from, auto& to) {
    to.resize(std::accumulate(incoming.begin(), incoming.end(), std::size_t{0}));
    team_.exchange(from.data(), outgoing, to.data(), incoming, sizeof(from[0]));
    if (!team_.isRoot()) ledger_.movedForSetup(from.size() * sizeof(from[0]));
  };
  gather(own.values, sample_.values);
  for (std::size_t n = 0; n < share.order(); ++n) gather(own.indices[n], sample_.indices[n]);
}

void CpShare::copyFactors() {
  lookahead_ = std::make_unique<HostLookahead<double>>(
      modes_.size(), rank_, [this](std::size_t mode) { return modes_[mode].owned.values(); },
      [this](std::size_t mode) { lend(mode); });
}

Buffer<Index> CpShare::addMode(std::span<const Index> indices, Index length, bool sorted) {
  checkRoomOnHost(team_, std::uint64_t{length} * sizeof(Index));
  ModeRows& mode = modes_.emplace_back();
  // The shares follow the sorted mode, so blocks that are cut by entries are nearly all local.
  Histogram histogram(length);
  if (sorted) histogram.add(indices);
  team_.sum(histogram.counts());
  mode.owners = histogram.cut(team_.size(), sorted ? 0 : 1);

  std::vector<Index> placeOf(length);
  for (const Index index : indices) placeOf[index] = 1;
  Buffer<Index> used;
  mode.used.resize(team_.size());
  for (std::size_t owner = 0; owner < team_.size(); ++owner) {
    for (Index row = mode.owners[owner]; row < mode.owners[owner + 1]; ++row) {
      if (placeOf[row] == 0) continue;
      placeOf[row] = static_cast<Index>(used.size());
      used.push_back(row - mode.owners[owner]);
      ++mode.used[owner];
    }
  }
  mode.allUsed = used.size();
  mode.lent = team_.exchange(mode.used);
  mode.lentRows.resize(std::accumulate(mode.lent.begin(), mode.lent.end(), std::size_t{0}));
  team_.exchange(used.data(), mode.used, mode.lentRows.data(), mode.lent, sizeof(Index));
  mode.foreign = used.size() - mode.used[team_.rank()];
  ledger_.movedForSetup(mode.foreign * sizeof(Index));
  team_.sum(std::span(&mode.foreign, 1));

  Buffer<Index> places(indices.size());
  std::ranges::transform(indices, places.begin(), [&](Index index) { return placeOf[index]; });
  return places;
}

void CpShare::prepare(const Backend& backend, const CpSetup& setup) {
  const Ledger::Scope scope(ledger_, Step::Prepare);
  rank_ = setup.rank;
  std::uint64_t rows = 0;
  for (const ModeRows& mode : modes_) {
    rows += mode.allUsed + mode.lentRows.size() + lengthOf(mode.owners, team_.rank()) +
            (team_.isRoot() ? mode.owners.back() : 0);
  }
  checkRoomOnHost(team_, rows * rank_ * sizeof(double));
  if (entries_->entryCount() > 0) local_ = backend.prepareCp(entries_, setup, {});
}

void CpShare::pass(const Matrix& from, const Counts& outgoing, Matrix& to, const Counts& incoming) {
  const Ledger::Scope scope(ledger_, Step::Exchange);
  const std::size_t rowBytes = rank_ * sizeof(double);
  team_.exchange(from.values().data(), outgoing, to.values().data(), incoming, rowBytes);
  for (int peer = 0; peer < std::ssize(outgoing); ++peer)
    ledger_.moved(team_.rank(), peer, outgoing[peer] * rowBytes);
}

void CpShare::lend(std::size_t mode) {
  const ModeRows& rows = modes_[mode];
  movedRows_ += rows.foreign;
  Matrix lent = Matrix::uninitialized(rows.lentRows.size(), rank_);
  for (std::size_t i = 0; i < lent.rows(); ++i)
    std::ranges::copy(rows.owned.row(rows.lentRows[i]), lent.row(i).begin());
  Matrix used = Matrix::uninitialized(rows.allUsed, rank_);
  pass(lent, rows.lent, used, rows.used);
  if (local_) local_->setFactor(mode, used);
}

Matrix CpShare::ownedMttkrp(std::size_t mode) {
  const ModeRows& rows = modes_[mode];
  movedRows_ += rows.foreign;
  Matrix partial;
  if (local_) {
    const std::uint64_t terms = entries_->entryCount() * modes_.size();
    const Ledger::Scope scope(ledger_, Step::Mttkrp,
                              terms * (sizeof(Index) + rank_ * sizeof(double)), terms * rank_);
    partial = local_->mttkrp(mode);
    ledger_.countProduct(false);
  }
  {
    const Ledger::Scope scope(ledger_, Step::Wait);
    team_.barrier();
  }
  Matrix parts = Matrix::uninitialized(rows.lentRows.size(), rank_);
  pass(partial, rows.used, parts, rows.lent);
  const Ledger::Scope scope(ledger_, Step::Add, 3 * parts.values().size_bytes());
  Matrix sum(rows.owned.rows(), rank_);
  for (std::size_t i = 0; i < parts.rows(); ++i) {
    for (std::size_t r = 0; r < rank_; ++r) sum(rows.lentRows[i], r) += parts(i, r);
  }
  return sum;
}

std::pair<Counts, Counts> CpShare::blockCounts(std::size_t mode) {
  Counts atRoot(team_.size());
  Counts own(team_.size());
  for (std::size_t owner = 0; team_.isRoot() && owner < team_.size(); ++owner)
    atRoot[owner] = lengthOf(modes_[mode].owners, owner);
  own[0] = lengthOf(modes_[mode].owners, team_.rank());
  if (!team_.isRoot()) ledger_.movedForSetup(own[0] * rank_ * sizeof(double));
  return {atRoot, own};
}

void CpShare::setFactor(std::size_t mode, const Matrix& factor) {
  const auto [atRoot, own] = blockCounts(mode);
  Matrix& owned = modes_[mode].owned = Matrix::uninitialized(own[0], rank_);
  team_.exchange(factor.values().data(), atRoot, owned.values().data(), own,
                 rank_ * sizeof(double));
  lend(mode);
}

Matrix CpShare::gathered(std::size_t mode, const Matrix& block) {
  const Ledger::Scope scope(ledger_, Step::Collect);
  const auto [atRoot, own] = blockCounts(mode);
  Matrix whole = Matrix::uninitialized(team_.isRoot() ? modes_[mode].owners.back() : 0, rank_);
  team_.exchange(block.values().data(), own, whole.values().data(), atRoot, rank_ * sizeof(double));
  return whole;
}

Matrix CpShare::gram(std::size_t mode) {
  const Matrix& owned = modes_[mode].owned;
  Matrix sum(rank_, rank_);
  if (owned.rows() > 0) {
    const Ledger::Scope scope(ledger_, Step::Update, owned.values().size_bytes(),
                              2 * owned.values().size() * rank_);
    sum = crossProduct(owned, owned);
  }
  const Ledger::Scope scope(ledger_, Step::Wait);
  team_.sum(sum.values());
  return sum;
}

void CpShare::scaleColumns(std::size_t mode, std::span<const double> scales) {
  fibra::scaleColumns(modes_[mode].owned, scales);
  if (local_) local_->scaleColumns(mode, scales);
}

FactorUpdate CpShare::updateFactor(std::size_t mode, const Matrix& transform) {
  Matrix& owned = modes_[mode].owned;
  std::vector<double> inner(rank_);
  if (const Matrix sums = ownedMttkrp(mode); sums.rows() > 0) {
    const Ledger::Scope scope(ledger_, Step::Update, 2 * sums.values().size_bytes(),
                              2 * sums.values().size() * rank_);
    owned = product(sums, transform);
    for (std::size_t i = 0; i < sums.rows(); ++i) {
      for (std::size_t r = 0; r < rank_; ++r) inner[r] += owned(i, r) * sums(i, r);
    }
  }
  FactorUpdate update{gram(mode), std::move(inner)};
  team_.sum(update.innerProducts);
  lend(mode);
  return update;
}

}  // namespace fibra::distributed
