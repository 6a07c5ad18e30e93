#pragma once

#include "fibra/base/profile.hpp"

namespace fibra::cpu {

/// The best of a few rounds on all the threads that the caller may use.
Ceilings measureCeilings();

}  // namespace fibra::cpu
