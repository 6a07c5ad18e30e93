#pragma once

#include "fibra/io/read.hpp"

namespace fibra::io {

/// A label must name one index. So those that a mode repeats are numbered, as "x (1)" and "x (2)",
/// with a warning.
void makeLabelsDistinct(ReadResult& result);

}  // namespace fibra::io
