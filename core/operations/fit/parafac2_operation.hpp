#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

Operation parafac2Operation();
Operation profilesOperation();

}  // namespace fibra
