#include "fibra/models/residuals.hpp"

#include <array>
#include <cmath>

#include "fibra/models/row_forms.hpp"
#include "fibra/tensor/scan.hpp"

namespace fibra {
namespace {

double fittedAt(const SparseTensor& tensor, const FittedModel& model, std::size_t entry) {
  return model.model->valueAt({tensor.position(entry).data(), tensor.order()});
}

}  // namespace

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
           job.throwIfStopped();
           const double fitted = fittedAt(tensor, model, e);
           Sums& sums = parts[part][tensor.indices(mode)[e]];
           sums.misfit += model.lossAt(tensor.values()[e], fitted);
           sums.ifEmpty += model.lossAt(0, fitted);
           ++sums.entries;
         }
       });

  // The absent cells add what an empty slice would, less the part of the stored cells.
  const std::vector<double> totals = model.absentUnknown || tensor.isFull()
                                         ? std::vector<double>()
                                         : model.ofEmptySlices(mode, job);
  SliceResiduals slices{std::vector<double>(length), std::vector<std::uint64_t>(length),
                        leverageOf(model.model->factors[mode], job)};
  for (Index i = 0; i < length; ++i) {
    double absent = totals.empty() ? 0 : totals[i];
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
