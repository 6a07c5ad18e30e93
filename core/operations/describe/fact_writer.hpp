#pragma once

#include <nlohmann/json.hpp>

#include "fibra/operations/report.hpp"
#include "fibra/records/table.hpp"

namespace fibra {

using Json = nlohmann::json;

/// Adds facts to a report.
struct FactWriter {
  Report& report;
  Section section = Section::Main;

  void fact(std::string key, const Json& value, std::string label, std::string text) const;
  /// For scripts alone.
  void keys(const Json& object) const;
  /// For people alone. An empty text adds nothing.
  void row(std::string label, std::string text) const;
  FactWriter in(Section other) const { return {report, other}; }
};

template <class T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json jsonOf(const Datum& datum, Column::Type type);

/// The parts of `describe`.
void describeModel(const FactWriter& out, const Item& item);
void describeOrigin(const FactWriter& out, const Item& item);
void describePlan(const FactWriter& out, const ExpressionRun& run, const DeviceReason& reason);
/// The rewrites and the steps, in words.
void explainPlan(const FactWriter& out, const ExpressionRun& run);

}  // namespace fibra
