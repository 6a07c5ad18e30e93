#include "fibra/findings/slice_measures.hpp"

#include <numeric>

#include "fibra/tensor/scan.hpp"

namespace fibra {

SliceMeasures measureSlices(const FittedModel& fitted, const TensorPtr& data, std::size_t mode,
                            const Job& job) {
  SliceMeasures slices{modelAs<CpModel>(fitted.model), mode, fitted.loss == &kPoissonDeviance, data,
                       fitted.absentUnknown};
  if (!data) return slices;
  double background = 0;
  if (slices.counts) {
    background = 1e-3 * std::reduce(data->values().begin(), data->values().end());
    for (const Index length : data->shape()) background /= length;
  }
  struct Sums {
    double loss = 0;
    double ifEmpty = 0;
    double entries = 0;
    double worst = -1;
    std::size_t worstEntry = SIZE_MAX;
  };
  const Index length = data->length(mode);
  std::vector parts(partsFor(data->entryCount(), length), std::vector<Sums>(length));
  scan(data->entryCount(), parts.size(), job,
       [&](std::size_t part, std::size_t begin, std::size_t end) {
         for (std::size_t e = begin; e < end; ++e) {
           const std::array cell = data->position(e);
           const double expected = fitted.model->valueAt(cell);
           const double loss = fitted.lossAt(data->values()[e], expected + background);
           Sums& sums = parts[part][cell[mode]];
           sums.loss += loss;
           sums.ifEmpty += fitted.lossAt(0, expected);
           ++sums.entries;
           if (loss > sums.worst) std::tie(sums.worst, sums.worstEntry) = std::pair(loss, e);
         }
       });
  const bool zeros = !fitted.absentUnknown && !data->isFull();
  const std::vector<double> ifEmpty =
      zeros ? fitted.ofEmptySlices(mode, job) : std::vector<double>();
  for (Index i = 0; i < length; ++i) {
    Sums all;
    for (const std::vector<Sums>& part : parts) {
      const Sums& leader = part[i].worst > all.worst ? part[i] : all;
      all = {all.loss + part[i].loss, all.ifEmpty + part[i].ifEmpty, all.entries + part[i].entries,
             leader.worst, leader.worstEntry};
    }
    slices.misfit.push_back(zeros ? all.loss + std::max(ifEmpty[i] - all.ifEmpty, 0.0)
                                  : all.loss / std::max(all.entries, 1.0));
    slices.worstLoss.push_back(std::max(all.worst, 0.0));
    slices.worstEntry.push_back(all.worstEntry);
  }
  return slices;
}

}  // namespace fibra
