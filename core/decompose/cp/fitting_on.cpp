#include "fibra/decompose/cp/fitting_on.hpp"

#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/decompose/cp/host_fitting.hpp"
#include "fibra/decompose/effort.hpp"
#include "fibra/decompose/singular_start.hpp"

namespace fibra {

template <class Workspace>
void CpFittingOn<Workspace>::rankChanged() {
  lookahead_.reset();
  workspace_->setRank(options().rank);
}

template <class Workspace>
void CpFittingOn<Workspace>::begin(std::size_t start, const std::stop_token& stop) {
  if (auto stored = std::exchange(next_, std::nullopt)) return resume(std::move(*stored), stop);
  lookahead_.reset();
  restart(stop);
  if (start == 0 && !options().isPlain() && !options().initial &&
      hasRoomForCopies(problem_.sizes())) {
    const StopScope stoppable(stop);
    const FibreSample sample(*problem_.tensor, problem_.statistics);
    singularVectors_ = sample.leadingVectors(problem_.sizes().ranks);
    pairVectors(singularVectors_, sample.tellingEntries());
  }
  setFactors(start);
  singularVectors_.clear();
}

template <class Workspace>
void CpFittingOn<Workspace>::resume(CpModel stored, const std::stop_token& stop) {
  lookahead_.reset();
  restart(stop);
  for (std::size_t n = 0; n < order(); ++n) workspace_->setFactor(n, std::move(stored.factors[n]));
  adopt(std::move(stored.weights));
}

template <class Workspace>
StoredModel CpFittingOn<Workspace>::setAside(bool lasting) {
  lookahead_.reset();
  return {storedWeights(),
          fibra::setAside(workspace_->deviceFactors(), lasting, order(),
                          [&](std::size_t mode) { return takeFactor(mode); }),
          valueScale_};
}

template <class Workspace>
std::vector<double> CpFittingOn<Workspace>::setStart(std::size_t start, std::size_t mode,
                                                     std::optional<ColumnSize> size) {
  const Modes& modes = problem_.tensor->modes();
  DeviceFactors* const device = workspace_->deviceFactors();
  const auto seed = seedOfFactor(modes, options(), start, mode);
  const bool singular = seed && !singularVectors_.empty();
  if (device == nullptr || !seed || singular) {
    Matrix factor =
        singular ? startFromVectors(singularVectors_[mode], options().rank,
                                    !hasFreeSigns(options(), mode),
                                    density(shapeOf(modes), problem_.statistics.entries), *seed)
                 : startingFactor(modes, options(), start, mode);
    std::vector<double> sizes = size ? normalizeColumns(factor, *size) : std::vector<double>();
    workspace_->setFactor(mode, std::move(factor));
    return sizes;
  }
  device->draw(mode, {Random(*seed), 0, options().rank, lowestRandom(options(), start, mode)});
  return size ? normalizeFactor(mode, *size) : std::vector<double>();
}

template <class Workspace>
std::vector<double> CpFittingOn<Workspace>::normalizeFactor(std::size_t mode, ColumnSize size) {
  DeviceFactors* const device = workspace_->deviceFactors();
  const UnitColumns unit(
      device != nullptr ? device->measure(mode) : measureColumns(workspace_->factor(mode)), size);
  workspace_->scaleColumns(mode, unit.multipliers);
  return unit.sizes;
}

template <class Workspace>
double CpFittingOn<Workspace>::Scaling::total(std::size_t component) const {
  double size = weights[component];
  for (const std::vector<double>& mode : sizes) size *= mode[component];
  return size;
}

template <class Workspace>
auto CpFittingOn<Workspace>::scaling() const -> Scaling {
  Scaling now{storedWeights(), {}};
  for (std::size_t n = 0; n < order(); ++n) now.sizes.push_back(columnSizes(n));
  return now;
}

template <class Workspace>
void CpFittingOn<Workspace>::copyFactors() {
  if (!hasRoomForCopies(problem_.sizes())) return;
  lookahead_ = workspace_->lookahead();
  copied_ = scaling();
  atCopy_ = false;
}

template <class Workspace>
bool CpFittingOn<Workspace>::overRelax(double step) {
  if (!findMethod(options().method).hasFreeSigns()) return false;
  if (step == 0) lookahead_.reset();
  if (step > 0 && !lookahead_) copyFactors();
  relaxation_ = lookahead_ ? step : 0;
  return relaxation_ > 0;
}

template <class Workspace>
bool CpFittingOn<Workspace>::update(std::size_t mode) {
  if (relaxation_ == 0) return updateFactor(mode);
  std::vector<double> scales = storedWeights();
  const std::vector<double> sizes = columnSizes(mode);
  if (!updateFactor(mode)) return false;
  // The copy's columns as they would be stored now. One that has all but vanished is left so.
  const std::vector<double> weights = storedWeights();
  const std::vector<double> newSizes = columnSizes(mode);
  double step = relaxation_;
  for (std::size_t r = 0; r < scales.size(); ++r) {
    if (scales[r] * sizes[r] > 16 * weights[r] * newSizes[r]) step = 0;
    scales[r] = quotientOrZero(scales[r] * sizes[r], weights[r] * copied_.sizes[mode][r]);
  }
  if (step == 0) std::ranges::fill(scales, 0);
  lookahead_->advance(mode, {.step = step, .copiesResult = true}, scales);
  relaxed(mode, step);
  copied_.sizes[mode] = columnSizes(mode);
  return true;
}

template <class Workspace>
bool CpFittingOn<Workspace>::extrapolate(double step) {
  if (!lookahead_) {
    copyFactors();
    return false;
  }
  if (std::exchange(atCopy_, false)) return false;
  const Scaling before = std::exchange(copied_, scaling());
  const auto free = static_cast<double>(order() - options().fixedModes.size());
  for (std::size_t n = 0; n < order(); ++n) {
    if (isFixed(options(), n)) continue;
    // The old columns as they would be stored now, with a component's growth shared among the
    // modes.
    std::vector<double> scales(options().rank);
    for (std::size_t r = 0; r < scales.size(); ++r) {
      scales[r] = quotientOrZero(copied_.sizes[n][r], before.sizes[n][r]) *
                  std::pow(quotientOrZero(before.total(r), copied_.total(r)), 1 / free);
    }
    using enum Extrapolation::Kind;
    const auto kind = hasFreeSigns(options(), n)             ? Linear
                      : penaltyFor(options(), n).nonNegative ? Clipped
                                                             : Geometric;
    lookahead_->advance(n, {kind, step}, scales);
  }
  adopt(copied_.weights);
  return true;
}

template <class Workspace>
void CpFittingOn<Workspace>::retreat() {
  for (std::size_t n = 0; n < order(); ++n) {
    if (!isFixed(options(), n)) lookahead_->retreat(n);
  }
  adopt(copied_.weights);
  atCopy_ = true;
}

template class CpFittingOn<CpWorkspace>;
template class CpFittingOn<EntryWorkspace>;
template class CpFittingOn<HostWorkspace>;

}  // namespace fibra
