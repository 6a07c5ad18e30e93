#include "fibra/operations/describe/fact_writer.hpp"

#include <algorithm>

namespace fibra {

void Report::warn(const std::vector<std::string>& more) {
  for (const std::string& warning : more) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
}

void Report::append(const Report& other) {
  for (const Fact& fact : other.facts) {
    const auto same = std::ranges::find(facts, fact.key, &Fact::key);
    if (!fact.key.empty() && same != facts.end()) same->key.clear();
    facts.push_back(fact);
  }
  warn(other.warnings);
}

Json jsonOf(const Datum& datum, Column::Type type) {
  if (const auto* text = std::get_if<std::string>(&datum)) return *text;
  const auto* number = std::get_if<double>(&datum);
  if (number == nullptr) return {};
  if (type == Column::Type::Truth) return *number != 0;
  return type == Column::Type::Count && *number < 0x1p63 ? Json(static_cast<std::uint64_t>(*number))
                                                         : Json(*number);
}

void FactWriter::fact(std::string key, const Json& value, std::string label,
                      std::string text) const {
  // A file's name need not be UTF-8.
  report.append({{{std::move(key), value.dump(-1, ' ', false, Json::error_handler_t::replace),
                   std::move(label), std::move(text), section}},
                 {}});
}

void FactWriter::keys(const Json& object) const {
  for (const auto& [key, value] : object.items()) fact(key, value, {}, {});
}

void FactWriter::row(std::string label, std::string text) const {
  if (!text.empty()) report.facts.push_back({{}, {}, std::move(label), std::move(text), section});
}

}  // namespace fibra
