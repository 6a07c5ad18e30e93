#pragma once

#include "fibra/tensor/attribute.hpp"

namespace fibra {

/// `weekday`, `month` and `hour`, as far as the labels are times that have them.
AttributeList calendarAttributes(const Mode& mode);

}  // namespace fibra
