#include "fibra/models/residuals.hpp"

#include <array>
#include <cmath>

#include "fibra/models/slice_totals.hpp"
#include "fibra/tensor/ranking.hpp"
#include "fibra/tensor/scan.hpp"

namespace fibra {
namespace {

/// Keeps the deviance finite where a Poisson model is zero and the count is not.
constexpr double kLeastRate = 1e-10;

double fittedAt(const SparseTensor& tensor, const FittedModel& model, std::size_t entry) {
  return model.valueAt({tensor.position(entry).data(), tensor.order()});
}

}  // namespace

double FittedModel::residual(double value, double fitted) const {
  if (!poisson) return value - fitted;
  const double surprise = value > 0 ? value * std::log(value / std::max(fitted, kLeastRate)) : 0;
  return std::copysign(std::sqrt(2 * std::max(surprise - value + fitted, 0.0)), value - fitted);
}

std::vector<std::size_t> surprisingEntries(const SparseTensor& tensor, const FittedModel& model,
                                           std::size_t most, const Job& job) {
  const auto size = [&](std::size_t entry) {
    if (model.tucker) job.throwIfStopped();  // A large core makes each entry slow.
    return std::abs(model.residual(tensor.values()[entry], fittedAt(tensor, model, entry)));
  };
  return highestOf(tensor.entryCount(), most, size, job);
}

SliceResiduals sliceResiduals(const SparseTensor& tensor, const FittedModel& model,
                              std::size_t mode, const Job& job) {
  struct Sums {
    double misfit = 0;
    double ifEmpty = 0;  ///< What the same cells would add if they were zero.
    std::uint64_t entries = 0;
  };
  const Index length = tensor.length(mode);
  std::vector parts(partsFor(tensor.entryCount(), length), std::vector<Sums>(length));
  scan(tensor.entryCount(), parts.size(), job,
       [&](std::size_t part, std::size_t begin, std::size_t end) {
         for (std::size_t e = begin; e < end; ++e) {
           if (model.tucker) job.throwIfStopped();
           const double fitted = fittedAt(tensor, model, e);
           const double residual = model.residual(tensor.values()[e], fitted);
           Sums& sums = parts[part][tensor.indices(mode)[e]];
           sums.misfit += residual * residual;
           sums.ifEmpty += model.poisson ? 2 * fitted : fitted * fitted;
           ++sums.entries;
         }
       });

  // The absent cells add what an empty slice would, less the part of the stored cells.
  const std::vector<double> totals = model.absentUnknown || tensor.isFull() ? std::vector<double>()
                                     : model.poisson ? sliceSums(*model.cp, mode)
                                     : model.cp      ? sliceSquares(*model.cp, mode, job)
                                                     : sliceSquares(*model.tucker, mode, job);
  SliceResiduals slices{
      std::vector<double>(length), std::vector<std::uint64_t>(length),
      leverageOf((model.cp ? model.cp->factors : model.tucker->factors)[mode], job)};
  for (Index i = 0; i < length; ++i) {
    double absent = totals.empty() ? 0 : totals[i] * (model.poisson ? 2 : 1);
    for (const std::vector<Sums>& part : parts) {
      slices.misfit[i] += part[i].misfit;
      slices.entries[i] += part[i].entries;
      absent -= part[i].ifEmpty;
    }
    if (!totals.empty()) slices.misfit[i] += std::max(absent, 0.0);
  }
  return slices;
}

}  // namespace fibra
