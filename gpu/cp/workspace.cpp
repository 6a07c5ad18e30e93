#include "fibra/gpu/cp/workspace.hpp"

#include <utility>

namespace fibra::gpu {

template <class T>
Workspace<T>::Workspace(Plan plan, std::unique_ptr<DeviceTensor<T>> tensor, const Device& device,
                        Trace* trace, Mirrors* mirrors)
    : plan_(std::move(plan)),
      tensor_(std::move(tensor)),
      result_(Place::Device, plan_.resultBytes, "MTTKRP result", trace),
      transform_(Place::Device, plan_.transformBytes, "transform", trace),
      hostTransform_(Place::Pinned, plan_.transformBytes, "transform", trace),
      factors_({plan_.shape, std::vector(plan_.shape.size(), plan_.columns), plan_.spareBytes(),
                [this](std::size_t mode) { factorChanged(mode); }},
               device, trace, mirrors) {}

template <class T>
void Workspace<T>::load(const SparseTensor& tensor, double valueScale, const Job& job) {
  tensor_->load(tensor, valueScale, job, factors_.link(), factors_.stream());
}

template <class T>
void Workspace<T>::factorChanged(std::size_t mode) {
  begun_.reset();
  tensor_->factorChanged(mode);
}

template <class T>
void Workspace<T>::beginMttkrp(std::size_t mode) {
  queueMttkrp(mode);
  begun_ = mode;
}

template <class T>
void Workspace<T>::queueMttkrp(std::size_t mode) {
  if (std::exchange(begun_, std::nullopt) == mode) return;
  const FactorView<T> target = factors_[mode];
  MttkrpArguments<T> arguments{};
  arguments.result = result_.data<T>();
  arguments.copyElements = target.elements();
  arguments.copies = plan_.modes[mode].copies;
  arguments.cachedRows = plan_.modes[mode].cachedRows;
  arguments.order = plan_.shape.size();
  arguments.rank = target.columns.rank;
  arguments.stride = target.columns.stride();
  for (unsigned k = 0; k < arguments.order; ++k) {
    const unsigned position = (mode + k) % arguments.order;
    const BlcoLayout::Field field = plan_.layout.field(position);
    arguments.modes[k] = {factors_[position].values, position, field.shift, field.mask};
  }

  Stream& stream = factors_.stream();
  try {
    const Stream::Heeding heeding(stream, stop_);
    stream.zero(arguments.result, arguments.copies * arguments.copyElements * sizeof(T),
                "MTTKRP: clear result");
    tensor_->addMttkrp(arguments, stream);
    launchAddCopies(stream, arguments);
  } catch (const Stopped&) {
    stream.synchronize();
    tensor_->synchronize();
    throw;
  }
}

template <class T>
void Workspace<T>::fetchMttkrp(std::size_t mode, std::span<double> result) {
  queueMttkrp(mode);
  factors_.fetchResult({result_.data<T>(), factors_[mode].rows, factors_[mode].columns}, result);
  tensor_->synchronize();
}

template <class T>
Matrix Workspace<T>::mttkrp(std::size_t mode) {
  Matrix result = Matrix::uninitialized(factors_[mode].rows, factors_[mode].columns.rank);
  fetchMttkrp(mode, result.values());
  return result;
}

template <class T>
void Workspace<T>::multiply(std::size_t mode, std::span<const DenseView> factors,
                            std::span<double> result, const Job& job) {
  heed(job.stop);
  for (std::size_t n = 0; n < factors.size(); ++n) {
    job.throwIfStopped();
    if (n != mode) factors_.set(n, factors[n]);
  }
  fetchMttkrp(mode, result);
}

template <class T>
void Workspace<T>::uploadTransform(const Matrix& matrix, std::size_t side, bool transposed) {
  T* const staged = hostTransform_.data<T>();
  std::fill_n(staged, side * side, T{0});
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.columns(); ++j) {
      staged[transposed ? j * side + i : i * side + j] = static_cast<T>(matrix(i, j));
    }
  }
  factors_.stream().upload(transform_.data(), staged, side * side * sizeof(T), "Upload transform");
}

template <class T>
FactorUpdate Workspace<T>::finishUpdate(std::size_t mode) {
  factorChanged(mode);
  FactorUpdate update = factors_.fetchSums(mode);
  tensor_->synchronize();
  return update;
}

template <class T>
FactorUpdate Workspace<T>::updateFactor(std::size_t mode, const Matrix& transform) {
  queueMttkrp(mode);
  const auto [values, rows, columns] = factors_[mode];
  uploadTransform(transform, columns.span(), false);
  factors_.stream().zero(factors_.sums(), columns.sumCount() * sizeof(double), "Clear Gram");
  launchUpdate(factors_.stream(), columns, rows, result_.data<T>(), transform_.data<T>(), values,
               factors_.sums());
  return finishUpdate(mode);
}

template <class T>
FactorUpdate Workspace<T>::updateNonNegative(std::size_t mode, const NonNegativeStep& step) {
  queueMttkrp(mode);
  const auto [values, rows, columns] = factors_[mode];
  const std::size_t stride = columns.stride();
  Stream& stream = factors_.stream();
  uploadTransform(step.coupling, stride, true);

  // The scales borrow the Gram's place until it is summed.
  double* const gram = factors_.sums();
  double* const innerProducts = gram + stride * stride;
  T* const scales = reinterpret_cast<T*>(factors_.hostSums());
  writePadded(step.startScales, scales, stride);
  writePadded(step.mttkrpScales, scales + stride, stride);
  stream.upload(gram, scales, 2 * stride * sizeof(T), "Upload scales");
  stream.zero(innerProducts, stride * sizeof(double), "Clear sums");
  HalsArguments<T> arguments{};
  arguments.result = result_.data<T>();
  arguments.coupling = transform_.data<T>();
  arguments.scales = reinterpret_cast<const T*>(gram);
  arguments.factor = values;
  arguments.innerProducts = innerProducts;
  arguments.sweeps = step.sweeps;
  arguments.rows = rows;
  arguments.stride = stride;
  MethodKernels<T>::hals(stream, arguments, columns.rank);
  stream.zero(gram, stride * stride * sizeof(double), "Clear Gram");
  launchGram(stream, columns, rows, values, gram);
  return finishUpdate(mode);
}

template class Workspace<float>;
template class Workspace<double>;

}  // namespace fibra::gpu
