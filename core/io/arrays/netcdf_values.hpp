#pragma once

#include "fibra/io/arrays/catalogue.hpp"

namespace fibra::io {

/// Turns the stored numbers of an array into what they stand for by netCDF's conventions, whose
/// attributes mark gaps, which become NaN, and scale the other values.
void unpackNetCdf(const Catalogue& catalogue, const StoredArray& array, std::span<double> values);

}  // namespace fibra::io
