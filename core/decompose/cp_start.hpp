#pragma once

#include "fibra/decompose/cp_als.hpp"

/// Where a CP fit begins, and the form in which it ends.
namespace fibra {

bool isFixed(const CpOptions& options, std::size_t mode);
bool isNonNegative(const CpOptions& options, std::size_t mode);
/// Whether the start, counted from 0, takes all its factors from the starting model.
bool startsFromModel(const Modes& modes, const CpOptions& options, std::size_t start);

/// That of the starting model, for the first start or a fixed mode. Otherwise random, from [0, 1).
Matrix startingFactor(const Modes& modes, const CpOptions& options, std::size_t start,
                      std::size_t mode);

/// Matches the rows of the fixed modes to the data's labels, and leaves out the entries with a
/// label that the starting model lacks.
void alignFixedModes(TensorPtr& tensor, CpOptions& options, std::vector<std::string>& warnings);

/// Columns of unit norm, or for Poisson CP of unit sum, and falling weights with `valueScale`
/// undone. Fixed factors are put back as they were given, and then the order stays.
CpModel finishedModel(CpModel model, const CpOptions& options, double valueScale);

}  // namespace fibra
