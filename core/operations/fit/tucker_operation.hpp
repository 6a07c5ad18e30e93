#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

Operation tuckerOperation();

}  // namespace fibra
