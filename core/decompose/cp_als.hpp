#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fibra/compute/backend.hpp"
#include "fibra/models/cp_model.hpp"
#include "fibra/records/fit_run.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra {

/// What is asked of the shape of one mode's loadings.
struct Constraint {
  enum class Kind { Smooth, Sparse, Unimodal };
  static constexpr std::array kKeys{"smooth", "sparse", "unimodal"};

  Kind kind = Kind::Smooth;
  std::size_t mode = 0;
  std::optional<double> strength{};  ///< Unless set, it is chosen.
  std::vector<double> positions{};  ///< Of the labels, rising. Without them they are evenly spaced.
};

/// A further data set, which has some of the data's modes with the same indices.
struct CoupledData {
  std::string name;
  TensorPtr tensor;
  std::vector<std::optional<std::size_t>> shared;  ///< For each of its modes, the data's.
  double weight = 1;  ///< Of its squared errors, once its values have the data's mean square.
};

struct CpOptions {
  std::size_t rank = 1;
  std::size_t maxIterations = 500;
  /// Stop when an iteration gains less than this share of what is explained, or of what is left if
  /// that is less. A plain fit stops when the fit changes by less, or for Poisson CP when the KKT
  /// violation is less. With 0, run exactly `maxIterations` plain ones.
  double tolerance = 1e-6;
  std::uint64_t seed = 1;
  /// Start k, from 0, uses `seed + k`. The best is kept. Unless set, they follow the size.
  std::optional<std::size_t> starts{};
  CpPtr initial{};     ///< Replaces the first start.
  bool plain = false;  ///< The textbook iterates: no search, no extrapolation, no chosen ridge.
  Precision precision = Precision::Float64;
  std::optional<std::uint64_t> memoryLimit{};
  FitObserver onIteration{};

  std::string method = "als";                    ///< The key of a `Method`.
  std::vector<std::size_t> nonNegativeModes{};   ///< For that method. None stands for all.
  std::optional<std::size_t> innerIterations{};  ///< Of Poisson or non-negative CP, for each mode.
  /// Modes whose factors are those of `initial`, bit for bit, with rows matched by label. The other
  /// modes of `initial` may then have any length. Components keep their order.
  std::vector<std::size_t> fixedModes{};
  std::optional<std::size_t> splitHalfMode{};

  bool absentUnknown = false;  ///< Also if the tensor does not say so itself.
  /// With unknown cells: adds this times the factors' squares to the squared error, for values
  /// scaled to a root mean square of 1. Unless set, it is chosen from the data.
  std::optional<double> ridge{};
  /// With unknown cells: the share of the entries that is kept out, to test predictions. Only a
  /// plain fit does not go on with all of them.
  double holdout = 0;

  /// Fits the halves of split-half if the back end fails on them, when the whole is already fitted.
  BackendPtr standby{};

  std::vector<Constraint> constraints{};
  std::vector<CoupledData> coupled{};
  std::optional<double> dispersion{};  ///< The negative binomial's r. Unless set, it is estimated.

  bool isStructured() const { return !constraints.empty() || !coupled.empty(); }
  const Constraint* find(Constraint::Kind kind, std::size_t mode) const {
    const auto found = std::ranges::find_if(constraints, [&](const Constraint& each) {
      return each.kind == kind && each.mode == mode;
    });
    return found != constraints.end() ? &*found : nullptr;
  }
  bool isPlain() const { return plain || tolerance == 0; }
};

struct CpResult {
  CpModel model;  ///< Normalised, with the tensor's modes.
  FitRun run;
  std::vector<std::string> warnings;
  std::vector<CpModel> coupled{};  ///< Of the coupled data sets, with the same components.
};

/// Throws an `Error` unless CP can be fitted to such data.
void checkCpData(const Shape& shape, const Statistics& statistics);

/// Checks the data and the method, from their facts alone, and says what a run would take.
MemoryPlan planCp(const Backend& backend, const Shape& shape, const Statistics& statistics,
                  const CpOptions& options);

/// Fits CP by the options' method, updating the modes in order. A stop request returns the model so
/// far, or throws `Stopped` if there is none yet.
CpResult fitCp(const Backend& backend, const TensorPtr& tensor, const CpOptions& options,
               const Job& job = {});

/// Fits each rank from `lowest` to that of the options, on one prepared tensor. A stop request
/// returns the ranks that are finished.
std::vector<CpResult> sweepRanks(const Backend& backend, const TensorPtr& tensor,
                                 std::size_t lowest, const CpOptions& options, const Job& job = {});

}  // namespace fibra
