#pragma once

#include "fibra/findings/rank_tests.hpp"
#include "fibra/findings/scores.hpp"

namespace fibra {

/// Below this q, a component is said to differ.
inline constexpr double kSignificant = 0.05;

/// How each component's scores go with an attribute.
struct Grouping {
  struct Component {
    TestResult test;
    double q = 0;
    std::vector<double> means{};  ///< By group.
    std::string top{};            ///< The group with the highest mean.
    std::string name{};           ///< Empty unless one or two groups, or a trend, mark it out.
  };

  /// A category has only the levels that occur.
  Attribute attribute;
  std::string test{};          ///< "Kruskal-Wallis", "Mann-Whitney" or "Spearman"
  std::vector<Index> known{};  ///< The labels that have the attribute.
  std::vector<Component> components{};
};

/// A number with two values is taken for two groups. Throws if there is nothing to compare.
Grouping groupScores(const Scores& scores, const Attribute& attribute, const Job& job = {});

/// A row for each component.
Table groupTable(const std::shared_ptr<const Grouping>& grouping);

}  // namespace fibra
