#pragma once

#include "fibra/compute/factor_set.hpp"
#include "fibra/compute/lookahead.hpp"
#include "fibra/gpu/cp/launchers.hpp"
#include "fibra/gpu/kernels/method_arguments.hpp"

/// The kernels of the starts, non-negative CP, Poisson CP, the row solves and Tucker.
namespace fibra::gpu {

/// Parts of rows, on the device, that go in one launch.
struct Parts {
  const RowPart* parts;
  std::uint32_t count;
  std::uint32_t entries;
  std::uint32_t wholeRows;  ///< Those that are a whole row, or the end of one.
};

/// A factor on the device.
template <class T>
struct FactorView {
  T* values;
  std::uint32_t rows;
  Columns columns;

  std::uint64_t elements() const { return std::uint64_t{rows} * columns.stride(); }
  std::uint64_t packs() const { return elements() / kPackSize<T>; }
};

/// Each function queues a kernel, for T of `float` or `double`. `freshShare` is that of the rows
/// that the kernel gathers.
template <class T>
struct MethodKernels {
  /// Sets the tile. Throws `DoesNotFit` for a rank whose rows outgrow shared memory.
  static void hals(Stream& stream, HalsArguments<T> arguments, unsigned rank);

  /// Adds to three `totals`, in the order of `EntrySums`.
  static void entrySums(Stream& stream, const SortedView<T>& piece, double freshShare,
                        const T* weights, double floor, bool withLog, double* totals);

  static void lift(Stream& stream, FactorView<T> factor, const std::uint8_t* marks,
                   double stuckBelow, double amount);
  static void addPhi(Stream& stream, const SortedView<T>& piece, double freshShare, Gate gate,
                     double floor, T* phi);
  static void violation(Stream& stream, FactorView<T> factor, const T* phi, Gate gate,
                        double valueScale, std::uint8_t* marks, double* largest);
  static void applyPhi(Stream& stream, FactorView<T> factor, T* phi, Gate gate);

  /// Adds each column's Σ x to a padded row of `totals`, and with `squares` its Σ x² and Σ x|x| to
  /// two more.
  static void addColumnSums(Stream& stream, FactorView<T> factor, bool squares, double* totals);
  static void draw(Stream& stream, FactorView<T> factor, const RandomColumns& columns);
  static void extrapolate(Stream& stream, FactorView<T> factor, T* copy, const double* scales,
                          const Extrapolation& how);
  /// Adds to `kSketchRows` rows.
  static void addSketch(Stream& stream, FactorView<T> factor, T* sketch);

  /// Sets the arguments' parts and lanes.
  static void solveRows(Stream& stream, SolveArguments<T> arguments, Parts parts,
                        double freshShare);
  static void clearUnusedRows(Stream& stream, FactorView<T> factor, const unsigned* used,
                              std::uint64_t unusedRows);

  /// Sets the arguments' parts and tiles.
  static void ttmc(Stream& stream, TtmcArguments<T> arguments, Parts parts, double freshShare);
  static void addShare(Stream& stream, const T* share, std::uint64_t count, double* total);
};

}  // namespace fibra::gpu
