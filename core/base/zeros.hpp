#pragma once

#include "fibra/base/buffer.hpp"

namespace fibra {

/// Many zeros take no time, and no memory until they are written.
Buffer<double> untouchedZeros(std::size_t count);

}  // namespace fibra
