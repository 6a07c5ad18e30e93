#include "fibra/gpu/workspace.hpp"

namespace fibra::gpu {

template <class T>
Workspace<T>::Workspace(Plan plan, std::unique_ptr<DeviceTensor<T>> tensor, const Device& device,
                        Trace* trace)
    : plan_(std::move(plan)),
      tensor_(std::move(tensor)),
      result_(Place::Device, plan_.resultBytes, "MTTKRP result", trace),
      transform_(Place::Device, plan_.transformBytes, "transform", trace),
      hostTransform_(Place::Pinned, plan_.transformBytes, "transform", trace),
      factors_(plan_.shape, std::vector(plan_.shape.size(), plan_.columns), device, trace) {}

template <class T>
void Workspace<T>::load(const SparseTensor& tensor, double valueScale, const Job& job) {
  tensor_->load(tensor, valueScale, job, factors_.stream());
}

template <class T>
void Workspace<T>::queueMttkrp(std::size_t mode) {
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
  stream.zero(arguments.result, arguments.copies * arguments.copyElements * sizeof(T),
              "MTTKRP: clear result");
  tensor_->addMttkrp(arguments, stream);
  launchAddCopies(stream, arguments);
}

template <class T>
Matrix Workspace<T>::mttkrp(std::size_t mode) {
  queueMttkrp(mode);
  Matrix result =
      factors_.fetch({result_.data<T>(), factors_[mode].rows, factors_[mode].columns}, true);
  tensor_->synchronize();
  return result;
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
  tensor_->factorChanged(mode);
  FactorUpdate update = factors_.fetchSums(mode);
  tensor_->synchronize();
  return update;
}

template <class T>
FactorUpdate Workspace<T>::updateFactor(std::size_t mode, const Matrix& transform) {
  // The tensor goes first, so that the GPU is busy while the host prepares the rest.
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
  writePadded(step.startScales, factors_.hostSums(), stride);
  writePadded(step.mttkrpScales, factors_.hostSums() + stride, stride);
  stream.upload(gram, factors_.hostSums(), 2 * stride * sizeof(double), "Upload scales");
  stream.zero(innerProducts, stride * sizeof(double), "Clear sums");
  HalsArguments<T> arguments{};
  arguments.result = result_.data<T>();
  arguments.coupling = transform_.data<T>();
  arguments.scales = gram;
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
