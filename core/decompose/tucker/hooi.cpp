#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/random.hpp"
#include "fibra/compute/factor_set.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/decompose/tucker/fitting.hpp"

namespace fibra {
namespace {

constexpr std::size_t kMostPasses = 8;
constexpr std::size_t kRowsForEachColumn = 8;

double squareOf(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// A mode's new factor holds the leading left singular vectors of its Y (see `TuckerWorkspace`).
/// They are found by subspace iteration from the core, whose unfolding is YᵀU. So neither Y nor its
/// square is needed whole.
class Hooi final : public TuckerFitting {
 public:
  Hooi(const Backend& backend, TensorPtr tensor, const Statistics& statistics,
       const TuckerOptions& options, const Job& job)
      : tensor_(std::move(tensor)),
        options_(options),
        valueScale_(unitScale(statistics.largestMagnitude())),
        norm_(statistics.norm * valueScale_),
        smallest_(options.precision == Precision::Float64 ? 1e-5 : 1e-2),
        workspace_(backend.prepareTucker(
            tensor_, {options.ranks, options.precision, valueScale_, options.memoryLimit}, job)) {}

  MemoryPlan plan() const override { return workspace_->plan(); }

  void begin(std::size_t start, const std::stop_token& stop) override {
    workspace_->heed(stop);
    seeds_ = Random(options_.seed + start);
    const TuckerPtr initial = start == 0 ? options_.initial : nullptr;
    std::vector<Matrix> given =
        initial ? initial->factors : singularFactors(*tensor_, options_, start, stop);
    for (std::size_t n = 0; n < tensor_->order(); ++n) {
      if (!given.empty()) {
        workspace_->setFactor(n, orthonormalized(std::move(given[n])));
      } else {
        drawFactor(n);
      }
    }
    core_ = initial ? initial->core : Buffer<double>(cellsOf(options_.ranks), 0);
    for (double& value : core_) value *= valueScale_;
  }

  bool update(std::size_t mode) override {
    Matrix cross = unfolded(core_, options_.ranks, mode);
    // Further passes are cheap only where a back end can keep Y.
    const bool small = tensor_->length(mode) * cross.rows() <=
                       std::max<std::size_t>(2 * tensor_->entryCount(), 1 << 22);
    Matrix whitening;
    std::size_t live = 0;
    for (std::size_t pass = 0; pass < (small ? kMostPasses : 1); ++pass) {
      const double before = squareOf(cross.values());
      Projection projection;
      try {
        projection = workspace_->project(mode, directionsOf(cross));
      } catch (const Stopped&) {
        if (pass == 0) throw;
        break;  // The factor is the last pass's, and needs its core.
      }
      std::tie(whitening, live) = whiteningOf(projection.gram);
      cross = product(projection.cross, whitening);
      if (pass > 0 && squareOf(cross.values()) - before < 1e-7 * before) break;
    }
    workspace_->transformFactor(mode, whitening);
    foldInto(core_, options_.ranks, mode, cross);
    if (live == cross.columns()) return true;

    // Y has too few directions. Any others complete the basis, and have no part in the core.
    Matrix factor = workspace_->factor(mode);
    for (std::size_t r = live; r < factor.columns(); ++r)
      randomizeColumn(factor, r, seeds_.bits(), -1);
    workspace_->setFactor(mode, orthonormalized(std::move(factor)));
    return true;
  }

  IterationResult endIteration() override {
    return IterationResult::ofFit(fitOfShare(1 - squareOf(core_) / (norm_ * norm_)),
                                  options_.precision);
  }

  void setAside(bool lasting) override {
    bestCore_ = core_;
    best_.reset();  // Two models of a long tensor may not fit side by side.
    best_ = fibra::setAside(workspace_->deviceFactors(), lasting, tensor_->order(),
                            [&](std::size_t mode) { return workspace_->factor(mode); });
  }

  TuckerModel takeModel() override {
    TuckerModel model{tensor_->modes(), bestCore_, {}};
    for (std::size_t n = 0; n < model.order(); ++n)
      model.factors.push_back(best_->take(n, nullptr));
    return model;
  }

  double valueScale() const override { return valueScale_; }

 private:
  /// Random and orthonormal. The columns of a short factor can be too near each other for FP32.
  void drawFactor(std::size_t mode) {
    const std::size_t length = tensor_->length(mode);
    const std::size_t rank = options_.ranks[mode];
    DeviceFactors* const device = workspace_->deviceFactors();
    if (device == nullptr || length < kRowsForEachColumn * rank) {
      return workspace_->setFactor(mode,
                                   orthonormalized(randomMatrix(length, rank, seeds_.bits(), 0)));
    }
    device->draw(mode, {Random(seeds_.bits()), 0, rank});
    for (int round = 0; round < 2; ++round)
      workspace_->transformFactor(mode, orthonormalizer(device->gram(mode)));
  }

  /// V Σ⁻¹ of the core's unfolding, which makes Y V Σ⁻¹ nearly orthonormal already. Random
  /// directions stand in for those that it lacks.
  Matrix directionsOf(const Matrix& cross) {
    const auto [squares, rotation] = solveEigensystem(crossProduct(cross, cross));
    Matrix directions = product(cross, rotation);
    const double largest = squares[0] > 0 ? std::sqrt(squares[0]) : norm_ / smallest_;
    std::vector<double> scales(squares.size());
    for (std::size_t r = 0; r < scales.size(); ++r) {
      const double singular = std::sqrt(std::max(squares[r], 0.0));
      if (singular < 1e-7 * largest) randomizeColumn(directions, r, seeds_.bits(), -1);
      scales[r] = 1 / std::max(singular, smallest_ * largest);
    }
    directions = orthonormalized(std::move(directions));
    scaleColumns(directions, scales);
    return directions;
  }

  /// T with U T orthonormal in its first columns and zero in the rest, and the number of the first.
  std::pair<Matrix, std::size_t> whiteningOf(const Matrix& gram) const {
    auto [scales, rotation] = solveEigensystem(gram);
    if (!std::isfinite(scales[0]))
      throw Error("The factors grew past the range of the numbers. Try FP64.");
    const double least = scales[0] * (options_.precision == Precision::Float64 ? 1e-10 : 1e-6);
    const auto live = std::ranges::count_if(scales, [=](double square) { return square > least; });
    for (double& scale : scales) scale = scale > least ? 1 / std::sqrt(scale) : 0;
    scaleColumns(rotation, scales);
    return {std::move(rotation), live};
  }

  TensorPtr tensor_;
  const TuckerOptions& options_;
  double valueScale_;
  double norm_;
  double smallest_;  ///< No direction is magnified by more than its inverse.
  std::unique_ptr<TuckerWorkspace> workspace_;
  Random seeds_{0};
  Buffer<double> core_;
  std::shared_ptr<FactorSet> best_;
  Buffer<double> bestCore_;
};

}  // namespace

std::unique_ptr<TuckerFitting> prepareHooi(const Backend& backend, TensorPtr tensor,
                                           const Statistics& statistics,
                                           const TuckerOptions& options, const Job& job) {
  return std::make_unique<Hooi>(backend, std::move(tensor), statistics, options, job);
}

}  // namespace fibra
