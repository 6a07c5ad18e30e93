#pragma once

#include "fibra/decompose/iteration.hpp"
#include "fibra/decompose/tucker.hpp"

namespace fibra {

/// A Tucker method on its prepared tensor.
class TuckerFitting : public Fitting {
 public:
  /// Ends a start, as the best so far. Unless it is `lasting`, the next start spoils it.
  virtual void setAside(bool lasting) = 0;
  /// The best, with orthonormal factors, for the tensor times `valueScale()`.
  virtual TuckerModel takeModel() = 0;
  virtual double valueScale() const = 0;
};

/// The factors of the start, if it is the one from the singular vectors. Otherwise none.
std::vector<Matrix> singularFactors(const SparseTensor& tensor, const TuckerOptions& options,
                                    std::size_t start, const std::stop_token& stop);
/// Of a model. A factor's columns can be mixed freely, if the core makes up for it.
double freeNumbers(const Shape& shape, const Shape& ranks);

/// Higher-order orthogonal iteration. The options must outlive a fitting.
std::unique_ptr<TuckerFitting> prepareHooi(const Backend& backend, TensorPtr tensor,
                                           const Statistics& statistics,
                                           const TuckerOptions& options, const Job& job);

/// Least squares over the stored entries, on the host. Both throw `DoesNotFit`.
MemoryPlan planTuckerCompletion(const Backend& backend, const Shape& shape, std::uint64_t entries,
                                const TuckerOptions& options);
std::unique_ptr<TuckerFitting> prepareTuckerCompletion(const Backend& backend, TensorPtr tensor,
                                                       const Statistics& statistics,
                                                       const TuckerOptions& options,
                                                       const Job& job);

}  // namespace fibra
