#pragma once

#include "fibra/findings/scores.hpp"

/// Labels are alike if their scores have the same proportions, whatever their sizes.
namespace fibra {

/// The other labels by the cosine of their scores with this one's, nearest first. Throws if its
/// scores are all zero.
Table neighbourTable(const Scores& scores, Index label, const AttributeList& attributes,
                     const Job& job = {});

/// Spherical k-means, the best of some starts. The clusters are numbered by falling size, and a
/// label without scores is in none.
Attribute clusterLabels(const Scores& scores, std::size_t count, std::uint64_t seed,
                        const Job& job = {});

/// A row for each label: its direction along the two principal axes of all. NaN if it has none.
Matrix mapOfLabels(const Scores& scores);

}  // namespace fibra
