#pragma once

#include <string>

namespace fibra::io {

/// Of the library that is loaded, such as "1.14.6".
std::string hdf5Version();

}  // namespace fibra::io
