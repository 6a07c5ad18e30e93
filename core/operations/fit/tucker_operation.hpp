#pragma once

#include "fibra/operations/cp_operation.hpp"

/// As the functions for CP.
namespace fibra {

/// ranks (R1,R2,…), iters, tol, seed, starts, init, device, precision, threads, memory-limit
Parameters tuckerParameters();

Placement estimateTucker(const Item& data, const Arguments& arguments, const Devices& devices);
Item runTucker(const Item& data, const Arguments& arguments, const Devices& devices,
               const Job& job = {}, const FitObserver& onIteration = {});
Item runTuckerFrom(const Item& start, const Item& data, const Arguments& arguments,
                   const Devices& devices, const Job& job = {},
                   const FitObserver& onIteration = {});

}  // namespace fibra
