#pragma once

#include "fibra/io/arrays/catalogue.hpp"

namespace fibra::io {

/// Named after the array's dimensions, and labelled by their coordinates. A count such as "days
/// since 2000-01-01" becomes a date.
Modes modesOfDimensions(const Catalogue& catalogue, const std::string& name, const Shape& shape);

}  // namespace fibra::io
