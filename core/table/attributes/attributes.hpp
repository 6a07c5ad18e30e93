#pragma once

#include <span>

#include "fibra/base/job.hpp"
#include "fibra/table/spec.hpp"
#include "fibra/tensor/attribute.hpp"

namespace fibra::table {

struct FoundAttributes {
  ModeAttributes attributes;
  std::vector<std::string> warnings{};
  std::string key{};  ///< The heading that a table was joined by.
};

/// From a table with a row for each label. Without a `key`, it is the column that has the most of
/// the labels. Without `columns`, all the others are taken. Throws if no row has a label.
FoundAttributes joinTable(const Spec& table, const Modes& modes, std::size_t mode,
                          const std::string& key, std::span<const std::string> columns,
                          const Job& job = {});

struct CarriedColumn {
  std::size_t mode = 0;
  /// If empty: each unused column that has one value for each label.
  std::string column{};
};

/// From the rows that an import uses. `modes` are those that it made.
FoundAttributes carryColumns(const Spec& spec, const Modes& modes,
                             std::span<const CarriedColumn> columns, const Job& job = {});

}  // namespace fibra::table
