#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fibra/operations/devices/devices.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/operations/parameter.hpp"
#include "fibra/project/item.hpp"

namespace fibra {

/// rank, method, absent, iters, tol, seed, starts, init, nonneg-modes, inner-iters, ridge, holdout,
/// fixed, split-half, device, precision, threads, memory-limit
Parameters cpParameters();
/// The same with the defaults of the method that `arguments` name.
std::vector<Parameter> cpParametersFor(const Arguments& arguments);
/// Whether the parameter has an effect with the method and the absent cells of `arguments`.
bool appliesToCp(std::string_view parameter, const Arguments& arguments);

/// The method that suits a data set, from its facts alone.
struct CpProposal {
  Arguments arguments;  ///< method and absent, and for unknown cells a ridge and a holdout.
  std::string reason;   ///< "The values are counts, so …"
};
CpProposal proposeCp(const Item& data);

/// Checks a run without loading the data. Throws what `runCp` would throw before it starts.
/// May open the GPU.
Placement estimateCp(const Item& data, const Arguments& arguments, const Devices& devices);

/// Receives, after each iteration and on the job's thread, the start (from 0) and its fits so far.
using FitObserver = std::function<void(std::size_t start, std::span<const double> fits)>;

/// Fits a CP model to a data set, and returns it as an item beneath that data set. A stopped run
/// returns its model so far, or throws `Stopped` if it had none. The result always has a profile.
Item runCp(const Item& data, const Arguments& arguments, const Devices& devices,
           const Job& job = {}, const FitObserver& onIteration = {});
/// The same with a model that is at hand in place of `init`. The recipe names it as its operand.
Item runCpFrom(const Item& start, const Item& data, const Arguments& arguments,
               const Devices& devices, const Job& job = {}, const FitObserver& onIteration = {});

/// ranks (LOW-HIGH), and those of `cpParametersFor` but rank, init and fixed.
std::vector<Parameter> sweepParametersFor(const Arguments& arguments);
Placement estimateSweep(const Item& data, const Arguments& arguments, const Devices& devices);
/// Fits each rank on one prepared tensor. A stopped sweep returns the ranks that it finished.
Item runSweep(const Item& data, const Arguments& arguments, const Devices& devices,
              const Job& job = {}, const FitObserver& onIteration = {});
/// One of a sweep's models as an item of its own, with the `cp` recipe that gives it.
Item modelOfSweep(const Item& sweep, std::size_t rank);

}  // namespace fibra
