#pragma once

#include <span>
#include <vector>

#include "fibra/tensor/mode.hpp"

/// Tests that use only the order of the values, so that a few large scores do not decide them.
namespace fibra {

/// A two-sided test. Both are NaN where all the values are equal.
struct TestResult {
  double statistic = 0;
  double p = 0;
};

/// The value at this share of the way through them, by linear interpolation. NaN if there are none.
double quantileOf(std::vector<double> values, double share);

/// H, corrected for ties, against χ². `groups` has a number below `groupCount` for each value, and
/// no group is empty.
TestResult kruskalWallis(std::span<const double> values, std::span<const Index> groups,
                         std::size_t groupCount);
/// The U of group 0 against group 1. Exact if one has at most 8 values and there are no ties; else
/// normal, with the corrections for ties and continuity.
TestResult mannWhitney(std::span<const double> values, std::span<const Index> groups);

/// From 1, with the mean rank for equal values.
std::vector<double> ranksOf(std::span<const double> values);
/// ρ, against Student's t.
TestResult spearman(std::span<const double> values, std::span<const double> otherRanks);

/// Benjamini and Hochberg's q for each p. A NaN stays, and is not counted.
std::vector<double> falseDiscoveryRates(std::span<const double> p);

}  // namespace fibra
