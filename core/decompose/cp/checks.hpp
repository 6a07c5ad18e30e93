#pragma once

#include "fibra/decompose/cp_als.hpp"

/// What a CP fit refuses, and what it warns of.
namespace fibra {

/// `checkCpData` for a method of any name.
void checkData(const char* method, const Shape& shape, const Statistics& statistics);
void checkMethod(const Shape& shape, const Statistics& statistics, const CpOptions& options);
/// Of the starting model, if there is one.
void checkStart(const Modes& modes, const CpOptions& options);

/// The one thing that most needs saying about a model, if any. `singular` is whether some
/// components depend on others.
std::vector<std::string> modelWarnings(const FitRun& run, bool singular, std::size_t order,
                                       const CpOptions& options);
/// For a search that reached the iteration limit.
std::vector<std::string> convergenceWarnings(const FitRun& run);
/// For a fit that comes from the difference of two sums.
std::vector<std::string> precisionWarnings(const FitRun& run, Precision precision,
                                           double tolerance);
void warnOfLabels(const Modes& data, const Modes& start, std::vector<std::string>& warnings);
/// For a fit over the known cells. Returns how many slices of the mode have one.
std::size_t warnOfEmptySlices(const SparseTensor& tensor, std::size_t mode,
                              std::vector<std::string>& warnings);
void warnOfData(const SparseTensor& tensor, const Statistics& statistics, const CpOptions& options,
                std::vector<std::string>& warnings);

}  // namespace fibra
