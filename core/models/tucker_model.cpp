#include "fibra/models/tucker_model.hpp"

#include <cmath>
#include <numeric>

#include "fibra/tensor/statistics.hpp"

namespace fibra {

Shape TuckerModel::ranks() const {
  Shape shape;
  for (const Matrix& factor : factors) shape.push_back(static_cast<Index>(factor.columns()));
  return shape;
}

double TuckerModel::valueAt(std::span<const Index> position) const {
  // The last mode is contracted first, in place.
  std::vector<double> rest(core.begin(), core.end());
  for (std::size_t n = order(), size = rest.size(); n-- > 0;) {
    const std::span row = factors[n].row(position[n]);
    size /= row.size();
    for (std::size_t k = 0; k < size; ++k)
      rest[k] = std::inner_product(row.begin(), row.end(), &rest[k * row.size()], 0.0);
  }
  return rest[0];
}

SparseTensor TuckerModel::coreTensor() const {
  Modes axes = unlabelledModes(ranks());
  for (std::size_t n = 0; n < order(); ++n) axes[n].name = modes[n].title(n) + " component";
  return SparseTensor::full(std::move(axes), core);
}

std::vector<double> TuckerModel::sliceNorms(std::size_t mode) const {
  const double scale = unitScale(statisticsOf(core).largestMagnitude());
  std::size_t step = 1;
  for (std::size_t n = mode + 1; n < order(); ++n) step *= factors[n].columns();
  std::vector<double> norms(factors[mode].columns());
  for (std::size_t k = 0; k < core.size(); ++k)
    norms[k / step % norms.size()] += (core[k] * scale) * (core[k] * scale);
  for (double& norm : norms) norm = std::sqrt(norm) / scale;
  return norms;
}

}  // namespace fibra
