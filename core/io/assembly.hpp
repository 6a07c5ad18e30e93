#pragma once

#include "fibra/io/read.hpp"

/// The last steps of every reader: from listed values to a tensor.
namespace fibra::io {

/// Makes the tensor `result`'s content, and reports the duplicates that were summed.
void storeEntries(Modes modes, Coordinates entries, const Job& job, ReadResult& result);

/// Removes the entries that are NaN, and returns whether there was one.
bool removeNans(Coordinates& entries);
/// Marks the cells without an entry as unknown, and reports how many the tensor in `result` has.
void markAbsentUnknown(ReadResult& result);

/// Adds the other triangle of a symmetric matrix, or with a `sign` of −1 of a skew-symmetric one.
/// An image that is listed already is the same entry, and must agree.
void mirror(Coordinates& entries, double sign, std::vector<std::string>& warnings);

/// Gives the values of a whole array their positions, with the first mode varying fastest or last.
Coordinates denseCoordinates(const Shape& shape, Buffer<double> values, bool firstModeFastest);
/// From the first mode varying fastest to the last.
Buffer<double> reversedModes(const Shape& shape, std::span<const double> values);
/// Every cell, with `fill` in those that have no entry.
Buffer<double> denseValues(const SparseTensor& tensor, double fill, bool firstModeFastest);
/// Whether listing every cell costs little more than listing the entries.
bool suitsDenseForm(const SparseTensor& tensor);

}  // namespace fibra::io
