#include <Eigen/Core>
#include <algorithm>

#include "fibra/cpu/products/products.hpp"

namespace fibra::cpu {
namespace {

/// A task makes a square of the result, from operands taken this deep at a time.
constexpr Eigen::Index kTile = 256;

template <class T>
using Rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const Rows<double>> mapped(DenseView matrix) {
  return {matrix.values, static_cast<Eigen::Index>(matrix.rows),
          static_cast<Eigen::Index>(matrix.columns)};
}

template <class T>
void multiplyTiles(DenseView left, bool transposeA, DenseView right, std::span<double> result,
                   const Job& job) {
  const auto a = mapped(left);
  const auto b = mapped(right);
  Eigen::Map<Rows<double>> c(result.data(), transposeA ? a.cols() : a.rows(), b.cols());
  const Eigen::Index across = (c.cols() + kTile - 1) / kTile;
  runTasks(job, "Multiplying", (c.rows() + kTile - 1) / kTile * across, [&](std::size_t task) {
    const Eigen::Index top = static_cast<Eigen::Index>(task) / across * kTile;
    const Eigen::Index first = static_cast<Eigen::Index>(task) % across * kTile;
    const Eigen::Index rows = std::min(kTile, c.rows() - top);
    const Eigen::Index columns = std::min(kTile, c.cols() - first);
    // Copies convert and transpose, so that Eigen's product is compiled once for each precision.
    Rows<T> sums = Rows<T>::Zero(rows, columns);
    Rows<T> blockOfA;
    Rows<T> blockOfB;
    for (Eigen::Index k = 0; k < b.rows(); k += kTile) {
      job.throwIfStopped();
      const Eigen::Index depth = std::min(kTile, b.rows() - k);
      if (transposeA) {
        blockOfA = a.block(k, top, depth, rows).transpose().template cast<T>();
      } else {
        blockOfA = a.block(top, k, rows, depth).template cast<T>();
      }
      blockOfB = b.block(k, first, depth, columns).template cast<T>();
      sums.noalias() += blockOfA * blockOfB;
    }
    c.block(top, first, rows, columns) = sums.template cast<double>();
  });
}

}  // namespace

void multiplyWithEigen(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                       Precision precision, const Job& job) {
  (precision == Precision::Float32 ? multiplyTiles<float> : multiplyTiles<double>)(a, transposeA, b,
                                                                                   c, job);
}

}  // namespace fibra::cpu
