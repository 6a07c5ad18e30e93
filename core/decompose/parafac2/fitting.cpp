#include "fibra/decompose/parafac2/fitting.hpp"

#include <Eigen/Dense>

#include "fibra/base/parallel.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/cp/constraints.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"

namespace fibra {
namespace {

using Small = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<Small> mapped(Matrix& matrix) {
  return {matrix.values().data(), static_cast<Eigen::Index>(matrix.rows()),
          static_cast<Eigen::Index>(matrix.columns())};
}
Eigen::Map<const Small> mapped(const Matrix& matrix) {
  return {matrix.values().data(), static_cast<Eigen::Index>(matrix.rows()),
          static_cast<Eigen::Index>(matrix.columns())};
}

/// Slices are shared out in blocks of about this many rows' work.
std::size_t slicesPerTask(const StackedSlices& data, std::size_t rank) {
  return 1 + 2048 / (data.indices.size() / data.count() + 10 * rank);
}

Matrix gramsTimes(const Matrix& first, const Matrix& second) {
  Matrix both = crossProduct(first, first);
  multiplyElements(both, crossProduct(second, second));
  return both;
}

}  // namespace

Parafac2Fitting::Parafac2Fitting(const Backend& backend, const StackedSlices& data,
                                 const Parafac2Options& options, const Job& job)
    : data_(data),
      options_(options),
      job_{.trace = job.trace},
      transposed_(transposed(data.matrix.view())),
      grams_(data.count(), Matrix(options.rank, options.rank)),
      turns_(grams_),
      projected_(grams_) {
  const ProductSetup setup{options.precision, options.memoryLimit};
  forward_ =
      backend.multiplier()->prepare(Kernel::Spmm, data.matrix.view(), options.rank, setup, job);
  backward_ =
      backend.multiplier()->prepare(Kernel::Spmm, transposed_.view(), options.rank, setup, job);
  squares_ = std::pow(statisticsOf(data.matrix.values).norm, 2);
}

Matrix Parafac2Fitting::times(SparseOperand& operand, const Matrix& dense, std::size_t rows) const {
  Matrix result = Matrix::uninitialized(rows, options_.rank);
  operand.multiply(dense.view(), result.values(), job_);
  return result;
}

void Parafac2Fitting::resume(State state) {
  now_ = std::move(state);
  before_.reset();
}

void Parafac2Fitting::begin(std::size_t start, const std::stop_token& stop) {
  const std::size_t rank = options_.rank;
  signedLeft_ = 0;
  State state{Matrix(data_.count(), rank, 1), Matrix(rank, rank),
              randomMatrix(data_.matrix.columns, rank, options_.seed + start,
                           options_.nonNegative || start % 2 == 0 ? 0 : -1)};
  mapped(state.h).setIdentity();
  if (start == 0 && options_.initial) {
    const Parafac2Model& model = *options_.initial;
    Matrix rows(model.profileRows(), rank);
    for (std::size_t row = 0; row < rows.rows(); ++row)
      std::ranges::copy(model.profile(row), rows.row(row).begin());
    mapped(state.h) = Eigen::SelfAdjointEigenSolver<Small>(mapped(crossProduct(rows, rows)) +
                                                           1e-12 * mapped(state.h))
                          .operatorSqrt();
    state.a = model.factors[model.slicesMode()];
    scaleColumns(state.a, model.weights());
    state.c = model.factors[model.sharedMode()];
    mapped(state.a) *= unitScale(std::ranges::max(model.weights()));
  } else if (start == 0 && !options_.isPlain()) {
    // The leading right singular vectors, by subspace iteration.
    for (int round = 0; round < 6; ++round) {
      Job{.stop = stop}.throwIfStopped();
      const Matrix next =
          times(*backward_, times(*forward_, state.c, data_.indices.size()), data_.matrix.columns);
      state.c = product(next, solveEigensystem(crossProduct(next, next)).vectors);
      normalizeColumns(state.c, ColumnSize::Norm);
    }
    // Singular vectors have both signs. The components that they turn into need not.
    if (options_.nonNegative) signedLeft_ = std::min<std::size_t>(40, options_.maxIterations / 2);
  }
  resume(std::move(state));
}

void Parafac2Fitting::project() {
  w_ = times(*forward_, now_.c, data_.indices.size());
  parallelBlocks(
      data_.count(), slicesPerTask(data_, options_.rank), [&](std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k) {
          const auto rows =
              mapped(w_).middleRows(data_.starts[k], data_.starts[k + 1] - data_.starts[k]);
          mapped(grams_[k]).noalias() = rows.transpose() * rows;
        }
      });
}

/// P_k is the polar factor of W_k M, with M = diag(a_k) Hᵀ, so Z_k = M (Mᵀ W_kᵀW_k M)^(−1/2).
void Parafac2Fitting::turn() {
  parallelBlocks(data_.count(), 1 + 100 / options_.rank, [&](std::size_t begin, std::size_t end) {
    Eigen::SelfAdjointEigenSolver<Small> solver;
    for (std::size_t k = begin; k < end; ++k) {
      // A component that has left a slice keeps a direction there, along which it can come back.
      Eigen::VectorXd scales = mapped(now_.a).row(k);
      const double least = 1e-4 * scales.cwiseAbs().maxCoeff() + 1e-100;
      for (double& scale : scales) scale = std::abs(scale) < least ? least : scale;
      const Small m = scales.asDiagonal() * mapped(now_.h).transpose();
      solver.compute(m.transpose() * mapped(grams_[k]) * m);
      const Eigen::ArrayXd values = solver.eigenvalues();
      const Eigen::VectorXd roots = (values > 1e-14 * values.maxCoeff()).select(values.rsqrt(), 0);
      mapped(turns_[k]) =
          m * solver.eigenvectors() * roots.asDiagonal() * solver.eigenvectors().transpose();
      mapped(projected_[k]) = mapped(turns_[k]).transpose() * mapped(grams_[k]);
    }
  });
}

void Parafac2Fitting::solve(Matrix& factor, Matrix right, Matrix gram, bool nonNegative) const {
  const RowEquations equations{std::move(right), std::move(gram)};
  const std::vector<double> noRidge(options_.rank);
  if (!nonNegative) return equations.solve(factor, noRidge);
  descendColumns(factor, equations, noRidge,
                 [](ColumnProblem& problem, std::size_t /*r*/) { problem.nonNegative = true; });
}

void Parafac2Fitting::improveSmallFactors() {
  const std::size_t rank = options_.rank;
  Matrix forH(rank, rank);
  for (std::size_t k = 0; k < data_.count(); ++k)
    mapped(forH) += mapped(projected_[k]) * mapped(now_.a).row(k).asDiagonal();
  solve(now_.h, std::move(forH), gramsTimes(now_.a, now_.c), false);
  normalizeColumns(now_.h, ColumnSize::Norm);
  Matrix forA(data_.count(), rank);
  for (std::size_t k = 0; k < data_.count(); ++k)
    mapped(forA).row(k) = mapped(projected_[k]).cwiseProduct(mapped(now_.h)).colwise().sum();
  solve(now_.a, std::move(forA), gramsTimes(now_.h, now_.c), clips());
}

Matrix Parafac2Fitting::stacked(bool weighted) const {
  Matrix rows = Matrix::uninitialized(w_.rows(), options_.rank);
  parallelBlocks(data_.count(), slicesPerTask(data_, options_.rank),
                 [&](std::size_t begin, std::size_t end) {
                   for (std::size_t k = begin; k < end; ++k) {
                     Small map = mapped(turns_[k]) * mapped(now_.h);
                     if (weighted) map *= mapped(now_.a).row(k).asDiagonal();
                     const std::size_t count = data_.starts[k + 1] - data_.starts[k];
                     mapped(rows).middleRows(data_.starts[k], count).noalias() =
                         mapped(w_).middleRows(data_.starts[k], count) * map;
                   }
                 });
  return rows;
}

bool Parafac2Fitting::update(std::size_t /*mode*/) {
  project();
  {
    const TraceScope scope(job_.trace, {.name = "Projections of the slices"});
    // As many as cost about what the data's products do.
    const std::size_t rounds =
        options_.isPlain() ? 1
                           : std::clamp<std::size_t>(
                                 data_.matrix.values.size() /
                                     (data_.count() * 60 * options_.rank * options_.rank + 4000),
                                 1, 8);
    for (std::size_t round = 0; round < rounds; ++round) {
      turn();
      improveSmallFactors();
    }
  }
  const RowEquations forC{times(*backward_, stacked(true), data_.matrix.columns),
                          gramsTimes(now_.a, now_.h)};
  solve(now_.c, forC.right, forC.shared, clips());
  fit_ = fitOfShare(1 + forC.misfit(now_.c) / squares_);
  scaleColumns(now_.a, normalizeColumns(now_.c, ColumnSize::Norm));
  return true;
}

IterationResult Parafac2Fitting::endIteration() {
  const bool early = signedLeft_ > 0;
  if (early && --signedLeft_ == 0) {
    for (Matrix* factor : {&now_.a, &now_.c}) {
      std::vector<double> signs(options_.rank);
      std::ranges::transform(measureColumns(*factor), signs.begin(),
                             [](const ColumnMeasure& column) { return column.lean < 0 ? -1 : 1; });
      scaleColumns(*factor, signs);
      scaleColumns(now_.h, signs);
      mapped(*factor) = mapped(*factor).cwiseAbs();
    }
  }
  IterationResult result = IterationResult::ofFit(fit_, options_.precision, early);
  // A model with free signs must not pass for better than any without.
  result.unexplained += early ? 1 : 0;
  // The next call to `extrapolate` must not reach back over the change.
  if (early && signedLeft_ == 0) {
    before_ = now_;
    retreated_ = true;
  }
  return result;
}

bool Parafac2Fitting::extrapolate(double step) {
  const std::optional<State> last = std::exchange(before_, now_);
  if (std::exchange(retreated_, false) || !last) return false;
  for (const auto part : {&State::a, &State::h, &State::c}) {
    mapped(now_.*part) += step * (mapped(now_.*part) - mapped(*last.*part));
    if (clips() && part != &State::h) mapped(now_.*part) = mapped(now_.*part).cwiseMax(0);
  }
  return true;
}

void Parafac2Fitting::retreat() {
  now_ = before_.value();
  retreated_ = true;
}

Matrix Parafac2Fitting::profiles() {
  project();
  turn();
  return stacked(false);
}

}  // namespace fibra
