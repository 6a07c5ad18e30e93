#pragma once

#include <functional>
#include <span>
#include <string>

#include "fibra/operations/devices.hpp"
#include "fibra/operations/parameter.hpp"
#include "fibra/operations/placement.hpp"
#include "fibra/project/item.hpp"

namespace fibra {

/// rank, method, absent, iters, tol, seed, starts, init, device, precision, threads, memory-limit
Parameters cpParameters();

using CpEstimate = Placement;

/// Checks a run without loading the data. Throws what `runCp` would throw before it starts.
/// May open the GPU.
CpEstimate estimateCp(const Item& data, const Arguments& arguments, const Devices& devices);

/// Receives, after each iteration and on the job's thread, the start (from 0) and its fits so far.
using FitObserver = std::function<void(std::size_t start, std::span<const double> fits)>;

/// Fits a CP model to a data set, and returns it as an item beneath that data set. A stopped run
/// returns its model so far, or throws `Stopped` if it had none. The result always has a profile.
Item runCp(const Item& data, const Arguments& arguments, const Devices& devices,
           const Job& job = {}, const FitObserver& onIteration = {});

}  // namespace fibra
