#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

Operation parafac2Operation();
Operation parafac2SweepOperation();
Operation profilesOperation();

}  // namespace fibra
