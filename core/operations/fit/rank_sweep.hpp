#pragma once

#include "fibra/operations/operation.hpp"

/// What the operations that fit a range of ranks have in common.
namespace fibra {

/// Makes a fit's row that of its sweep, which takes no start.
Operation asSweep(Operation fit, std::string key, std::string title);
/// Null if the fit has none.
const Operation* findSweepOf(const Operation& fit);

Parameter rankRangeParameter();
/// The lowest and the highest rank of a sweep's call, or twice that of a single fit.
std::pair<std::size_t, std::size_t> rankRangeOf(const Arguments& arguments);

/// Named after its method, with the shown rank's warnings and the job's profile.
Item sweepItem(SweepRun sweep, std::vector<ModelPtr> models, const Placement& placement,
               Profiler& profiler);
/// One of a sweep's models as an item of its own, with the recipe that gives it.
Item modelOfSweep(const Item& sweep, std::size_t rank);

}  // namespace fibra
