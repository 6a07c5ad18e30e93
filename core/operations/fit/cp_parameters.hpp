#pragma once

#include "fibra/operations/parameter.hpp"

namespace fibra {

/// With the defaults of the method that `arguments` name.
std::vector<Parameter> cpParameters(const Arguments& arguments = {});
std::vector<Parameter> sweepParameters(const Arguments& arguments = {});

}  // namespace fibra
